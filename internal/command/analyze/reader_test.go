package analyze

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	client, server := toy{steer: reversal(100), applied: reversal(101)}.traces()
	clean := analyze(t, client, server)
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
			if err != nil {
				t.Fatal(err)
			}
			return encoded
		}
	}
	for name, save := range map[string]func(string) string{
		"BOM":           func(text string) string { return "\ufeff" + text },
		"CRLF":          strings.NewReplacer("\n", "\r\n").Replace,
		"CR":            strings.NewReplacer("\n", "\r").Replace,
		"blank lines":   strings.NewReplacer("\n", "\n \t\n\n").Replace,
		"no last break": strings.TrimSpace,
		"UTF-16 LE":     utf16(unicode.LittleEndian),
		"UTF-16 BE":     utf16(unicode.BigEndian),
		"letter case":   strings.NewReplacer(`"step"`, `"Step"`, `"x"`, `"X"`, `"input"`, `"Input"`).Replace,
		"1.0 for 1":     strings.NewReplacer(`, "body"`, `.0, "body"`, `1}}`, `1.0}}`).Replace,
		"quoted numbers": func(text string) string {
			return regexp.MustCompile(`("step"|"x"): ([^,]+)`).ReplaceAllString(text, `$1: "$2"`)
		},
		"a little out of order": func(text string) string {
			all := slices.Collect(strings.Lines(text))
			slices.Reverse(all[50:150])
			return strings.Join(all, "")
		},
	} {
		for _, rep := range [][2]string{{save(client), server}, {client, save(server)}} {
			if got := analyze(t, rep[0], rep[1]); got.Digest != clean.Digest || got.Mispredictions.Causes["late-input"] != 1 {
				t.Errorf("%s: digest %s, want %s; causes %v", name, got.Digest, clean.Digest, got.Mispredictions.Causes)
			}
		}
	}
}

func TestAnAccentMayBeSpeltEitherWay(t *testing.T) {
	client, server := `{"step": 1, "body": "Zoe\u0308", "e\u0301lan": 1}`, `{"step": 1, "body": "Zo\u00eb", "\u00e9lan": 2}`
	expect(t, analyze(t, client, server), causes{"unknown": 1}, noPosition)
}

func TestAStateFieldMayDifferInLetterCase(t *testing.T) {
	expect(t, analyze(t, still(1, `"x": 0, "FUEL": 1`), still(1, `"x": 0, "fuel": 2`)), causes{"unknown": 1}, 0)
	if m := analyze(t, still(2, `"A": 1, "a": 2`), still(2, `"a": 2, "A": 1`)).Mispredictions; m.Count != 0 || len(m.Fields) != 2 {
		t.Errorf("two fields became one: %+v", m)
	}
}

func TestAReplayDoesNotHideTheFirstPrediction(t *testing.T) {
	expect(t, analyze(t, still(20, `"x": 1`)+still(20, `"x": 0`), still(20, `"x": 0`)), causes{"unknown": 1}, 1)
}

func TestBadLinesAreNamed(t *testing.T) {
	var fields string
	for i := range 52 {
		fields += fmt.Sprintf(`, "f%d": 0`, i)
	}
	good := still(200, `"x": 0`) + "\n"
	for bad, want := range map[string]string{
		`{"step": 201, "body": "a", "x": 1`:                  "unexpected end of JSON input",
		`{"step": 201, "body": "a", "x": NaN}`:               "invalid character 'N'",
		`[{"step": 201}]`:                                    "not a JSON object",
		`{"body": "a"}`:                                      `"step" is missing`,
		`{"step": 201}`:                                      `"body" is missing`,
		`{"step": 1.5, "body": "a"}`:                         "step is 1.5; it must be a whole number",
		`{"step": 201, "body": null}`:                        "body is null",
		`{"step": 201, "body": "a", "x": "NaN"}`:             `"x" is "NaN"; it must be a number`,
		`{"step": 201, "body": "a:", "x": 1, "x": 2}`:        "a key appears twice",
		`{"step": 201, "body": "a", "x": null}`:              "in place of NaN",
		`{"step": 201, "body": "a", "x": 1e999}`:             "beyond ±1e+100",
		`{"step": 201, "body": "a", "x": 1, "X": 2}`:         `"x" appears twice`,
		`{"step": 201, "body": "a", "anim": "run"}`:          "--ignore",
		`{"step": 201, "body": "a"` + fields + `}`:           "51 state fields",
		`{"step": 201, "input": ` + strings.Repeat("[", 1e5): "over 64 KiB",
	} {
		for file, traces := range map[string][2]string{"client": {good + bad, good}, "server": {"", good + bad}} {
			_, err := try(t, traces[0], traces[1], Options{})
			if err == nil || !strings.HasPrefix(err.Error(), file+".jsonl:202: ") || !strings.Contains(err.Error(), want) {
				t.Errorf("%.60s: got %v, want %s.jsonl:202 and %q", bad, err, file, want)
			}
		}
	}
	_, err := try(t, good, good+`{"step": 200, "body": "a", "x": 1}`, Options{})
	if err == nil || !strings.Contains(err.Error(), `server.jsonl:202: body "a" at step 200 differs from line 200`) {
		t.Errorf("two truths: %v", err)
	}
}

func TestBadSettings(t *testing.T) {
	trace := still(2, `"fuel": 0`)
	for override, want := range map[string]string{
		"bots=3":                     "apply to traces: prediction.epsilon",
		"prediction.epsilon=wide":    "--set prediction.epsilon=wide",
		"prediction.epsilon.feul=1":  `did you mean "fuel"`,
		"thresholds=[nonsense < 10]": "nonsense",
	} {
		if _, err := try(t, trace, trace, Options{Overrides: []string{override}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", override, err, want)
		}
	}
}

// crowd writes a trace of 100 bodies as it is read.
type crowd struct {
	lines, written int
	rest           []byte
}

func (c *crowd) Read(into []byte) (int, error) {
	if len(c.rest) == 0 {
		if c.written == c.lines {
			return 0, io.EOF
		}
		c.rest = fmt.Appendf(nil, `{"step": %d, "body": "p%d", "x": %d.5, "y": 0, "z": -2, "input": {"steer": 1}}`+"\n", c.written/100, c.written%100, c.written)
		c.written++
	}
	n := copy(into, c.rest)
	c.rest = c.rest[n:]
	return n, nil
}

func TestALongTraceWaitsOnDisk(t *testing.T) {
	s := store{limit: 20_000}
	defer s.close()
	err := new(trace).read(t.Context(), &crowd{lines: 5000}, newColumns(nil), func(l *line) error {
		if s.held >= s.limit {
			t.Fatalf("%d bytes are held", s.held)
		}
		return s.addClient(l)
	})
	lines, _, taken := s.take("p7")
	if err != nil || taken != nil || s.size == 0 || len(lines) != 50 {
		t.Fatal(err, taken, s.size, len(lines))
	}
	for step, l := range lines {
		if l.step != int64(step) || l.number != step*100+8 || l.values[0] != float64(step*100+7)+0.5 || l.values[2] != -2 {
			t.Fatalf("step %d came back as %+v", step, l)
		}
	}
}

func BenchmarkAnalyze(b *testing.B) {
	const count = 100_000
	for b.Loop() {
		if _, err := Analyze(b.Context(), File{"client", &crowd{lines: count}}, File{"server", &crowd{lines: count}}, Options{}); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(2*count*float64(b.N)/b.Elapsed().Seconds(), "lines/s")
}
