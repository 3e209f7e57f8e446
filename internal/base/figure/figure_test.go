package figure

import "testing"

func TestFormats(t *testing.T) {
	for _, c := range [][2]string{
		{Number(0), "0"}, {Number(1.2345e-6), "1.23e-06"}, {Number(0.012345), "0.0123"}, {Number(-1.5), "-1.5"},
		{Number(99.96), "100"}, {Number(12345.6), "12,346"}, {Number(1e30), "1e+30"},
		{Percent(0.0125), "1.25%"}, {Percent(1), "100%"}, {Percent(0.99999), "99.9%"}, {Millis(16.666), "16.7 ms"},
		{Or(nil, Millis), "n/a"}, {Or(new(0.0), Millis), "0 ms"}, {Plural(1, "bot"), "1 bot"}, {Plural(1000, "bot"), "1,000 bots"},
		{Clean("a\r\nb\x1b[0m\u009b\u202e\xff"), "a  b�[0m���"}, {Clip("héllo", 5), "héllo"}, {Clip("héllo!", 5), "héll…"},
		{Markdown("1. *a* <b> `c` https://d"), "1\\. \\*a\\* &lt;b&gt; \\`c\\` https\\://d"}, {Markdown("-1.5"), "-1.5"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
