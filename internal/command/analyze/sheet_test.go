package analyze

import (
	"regexp"
	"strings"
	"testing"
)

// asCSV rewrites a toy's trace.
func asCSV(trace string) string {
	row := regexp.MustCompile(`\{"step": (\d+), "body": "p7", "x": ([^,]+), "input": \{"steer": (.+)\}\}`)
	return "step,body,x,input.steer\n" + row.ReplaceAllString(trace, "$1,p7,$2,$3")
}

func TestCSVAsSpreadsheetsSaveIt(t *testing.T) {
	client, server := toy{steer: reversal(100), applied: reversal(101)}.traces()
	clean := analyze(t, client, server)
	replace := func(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }
	semicolons := replace("input.", "input.", ",", ";", ".", ",")
	for name, save := range map[string]func(string) string{
		"plain":            replace(),
		"BOM and CRLF":     func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"CR":               replace("\n", "\r"),
		"tabs":             replace(",", "\t"),
		"decimal commas":   semicolons,
		"a sep line":       func(text string) string { return "sep=;\n" + semicolons(text) },
		"a title":          func(text string) string { return "Run of \"May 3,,,\n,,,\n" + text },
		"empty cells":      replace("\n", ",,\n,,,,,\n"),
		"spaces":           replace(",", " , "),
		"capitals":         replace("step", "STEP", "body", "Body", ",x", ",X", "input", "Input"),
		"a plus":           replace(",1\n", ",+1.0E+00\n"),
		"a header twice":   replace("\n7,", "\nstep,body,x,input.steer\n7,"),
		"an input as JSON": replace("input.steer", "input", ",1\n", `,"{""steer"":`+"\n"+`1}"`+"\n", ",-1\n", `,"{""steer"": -1}"`+"\n"),
		"all in quotes": func(text string) string {
			return regexp.MustCompile(`[^,\n]+`).ReplaceAllString(text, `"$0"`)
		},
	} {
		for _, traces := range [][2]string{{save(asCSV(client)), server}, {client, save(asCSV(server))}} {
			got, err := try(t, traces[0], traces[1], Options{})
			if err != nil || got.Digest != clean.Digest || got.Mispredictions.Causes["late-input"] != 1 {
				t.Errorf("%s: %v, or another result", name, err)
			}
		}
	}
}

func TestNumbersInCells(t *testing.T) {
	for _, c := range []struct{ csv, x string }{
		{"step,body,x\n1,a,\"1,234.5\"", "1234.5"},
		{"step;body;x\n1;a;1.234,5", "1234.5"},
		{"step;body;x\n1;a;1,234", "1.234"},
		{"step;body;x\n1;a;0.125", "0.125"},
		{"step,body,x\n1,a,\"2,5\"", "2.5"},
		{"step,body,x\n1,a,\"1,234,567\"", "1234567"},
		{"step,body,x\n1,a,−.5", "-0.5"},
		{"step,body,x,parked\n1,a,3,TRUE", "3"},
	} {
		rep, err := try(t, c.csv, still(1, `"parked": true, "x": `+c.x), Options{Overrides: []string{"prediction.epsilon=1e-9"}})
		if err != nil || rep.Mispredictions.Judged != 1 || rep.Mispredictions.Count != 0 {
			t.Errorf("%q is not read as %s: %v", c.csv, c.x, err)
		}
	}
}

func TestBadRowsAreNamed(t *testing.T) {
	for bad, want := range map[string]string{
		"1,a,0\n2,a,0":                     ":2: no header",
		"# a run\n" + still(1, `"x": 0`):   ":2: this line is JSON",
		"step,body,x,X\n":                  `:1: two columns are named "x"`,
		"step,body,x\n1,a,1,5":             `:2: cell 4, "5", has no name`,
		"step,body,x\n\n1,a":               ":3: the row has 2 cells",
		"step,body,x\n1,a,\"1,234\"":       "thousands",
		"step;body;x\n1;a;1.234":           "thousands",
		"step;body;x\n1;a;0,5\n2;a;0.25":   ":3: \"x\" is \"0.25\"; earlier numbers",
		"step,body,x\n1,a,#N/A":            "it must be a number",
		"step,body,x\n1,a,1.2.3":           "it must be a number",
		"step,body,x\n1,a,\"0\n2,a,0\n":    ":2: a quote is never closed",
		"step,body,x\n1,Zo\xeb,0":          "save the file as CSV UTF-8",
		"step,body,x\rTotal,,3":            `:2: "body" is missing`,
		"step,body,x\n1,a,0\n2,a,1e999999": `:3: "x" is`,
	} {
		if _, err := try(t, bad, still(2, `"x": 0`), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", bad, err, want)
		}
	}
}
