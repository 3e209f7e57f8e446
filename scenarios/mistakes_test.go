package scenarios

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"server:\n  tickrate: 60":              `s.yaml:3: unknown key "tickrate"; did you mean "tick_rate"?`,
		"tick_rate: 60":                        `s.yaml:2: unknown key "tick_rate"; it belongs under server`,
		"Bots: 3":                              `s.yaml:2: unknown key "Bots"; did you mean "bots"?`,
		"network:\n  rtt: 100":                 "s.yaml:3: network.rtt: 100 has no unit; write 100ms or 100s",
		"network: {loss: 5}":                   "s.yaml:2: network.loss: 5 is ambiguous; write 5%",
		"network: {loss: 1}":                   "1 is ambiguous",
		"network: {loss: 101%}":                "from 0% to 100%",
		"network: {rtt: -1ms}":                 "out of range",
		"network: {rtt: 1 0ms}":                "expected a time",
		"network: moblie":                      `did you mean "mobile"?`,
		"bots: 1\nbots: 2":                     "s.yaml:3: bots: is repeated (first at s.yaml:2); keep one",
		"bots: 0":                              "use 1 to 100000",
		"bots: 1e30":                           "out of range",
		"bots: 2.5":                            "expected a whole number",
		"bots: 1,000":                          "expected a whole number",
		"bots:":                                "found nothing",
		"bots: [1]":                            "found a list",
		"seed: -1":                             "expected a whole number",
		"version: 2":                           "reads version 1",
		"server: 3":                            "expected keys and values",
		"server: {history: 241}":               "use 0 to 240",
		"prediction: {epsilon: nan}":           "expected a number",
		"prediction: {epsilon: -1}":            "use 0 or more",
		"prediction: {timestep: 0.017}":        "has no unit",
		"prediction: {timestep: 1/0}":          "such as 17ms or 1/60",
		"params: {a: .inf}":                    "a finite number",
		"params: {size:40}":                    "params.size:40: has no value; put a space after each colon",
		"params: {size: 1,5}":                  "params.5: has no value",
		"params:\n  size: 1,5":                 "s.yaml:3: params.size: 1,5 is ambiguous",
		"params: {a: {walls: No}}":             "params.a.walls: No is ambiguous; write true or false",
		"seed: 1.5":                            "expected a whole number",
		"seed: 1e17":                           "expected a whole number",
		"check: {allow: [random]}":             "unknown warning",
		"thresholds:\n- bots.joind > 1":        `s.yaml:3: threshold "bots.joind > 1"`,
		"server:\n  history: 1\n query_cap: 1": "s.yaml:4: not valid YAML",
		"network: {rtt:80ms}":                  `put a space after "rtt:"`,
		`room: "C:\Users\room.ts"`:             "write paths with /",
		"\tbots: 1":                            "not tabs",
		"bots: *many":                          "define it with &",
		"# caf\xe9 au lait":                    "save the file as UTF-8",
		"---\nworld: b":                        "s.yaml:2: a second YAML document",
		"\"\\e[2J\": 1":                        `unknown key "\x1b[2J"`,

		"behavior: {a: {choose: []}}":                               "is empty",
		"behavior: {a: {every: 1s}}":                                "exactly one of choose",
		"behavior: {a: }":                                           "exactly one of choose",
		"behavior: {a: {between: [2, 1]}}":                          "the least and then the greatest",
		"behavior: {a: {press: 2s, every: 1s}}":                     "longer than every",
		"behavior: {a: {seek: {x: 1, z: 1}}}":                       "exactly one of x, y, z",
		"cohorts: [{count: 1}]":                                     `"name" is missing`,
		"cohorts: [{name: a}]":                                      "exactly one of share, count",
		"cohorts: [{name: a.b, count: 1}]":                          "cannot be a name",
		"cohorts: [{name: default, count: 1}]":                      "choose another name",
		"cohorts: [{name: a, share: 60%}, {name: b, share: 60%}]":   "add up to 120%",
		"cohorts:\n- {name: a, count: 1}\n- {name: a, count: 1}":    "s.yaml:4: cohorts.a: two cohorts",
		"events: [{at: 1s, join: 99999}]":                           "past the limit of 100000 bots",
		"events: [{stall: 1s}]":                                     `"at" is missing`,
		"events: [{at: 1s, stall: 1s, join: 1}]":                    "exactly one of stall",
		"events: [{at: 1s, blackout: 1s, cohort: x}]":               `unknown cohort "x"`,
		"schema:\n  a:\n    fields: {x: f32}\n    body: {vx: fast}": `s.yaml:5: schema.a.body.vx: "fast" is not a field`,
	} {
		_, err := Parse("s.yaml", []byte("world: w\n"+text))
		if got := fmt.Sprint(err); !strings.Contains(got, want) || strings.Contains(got, "\n") {
			t.Errorf("%q:\n got %s\nwant %s", text, got, want)
		}
	}
	for text, want := range map[string]string{
		"": "the least is `world: runner`", "bots: 1": `s.yaml:1: "world" is missing`, "world:": "name a built-in world",
		"world: ./game": "write {exec: [./game]}", "world: {exec: []}": "name a built-in world",
		"world: w\nbots:\u00a03\nseed: 1": "s.yaml:2: this line has a no-break space", "world: w\nnetwork:\n\u00a0 rtt: 1s": "s.yaml:3: this line has a no-break space",
	} {
		if _, err := Parse("s.yaml", []byte(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestAllMistakesAtOnceInOrder(t *testing.T) {
	_, err := Parse("s.yaml", []byte("network: {rtt: 1}\nbot: 1\nseed: x\n"), "bots", "ramp=3")
	var places []string
	for line := range strings.Lines(fmt.Sprint(err)) {
		place, _, _ := strings.Cut(line, ": ")
		places = append(places, place)
	}
	want := "--set bots|--set ramp=3|s.yaml:1|s.yaml:1|s.yaml:2|s.yaml:3"
	if got := strings.Join(places, "|"); got != want {
		t.Errorf("got %s, want %s, in:\n%v", got, want, err)
	}
}

func TestLimits(t *testing.T) {
	aliases := "params:\n  a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	merges := "params:\n  a0: &a0 {}\n"
	for i := 1; i < 12; i++ {
		nine := strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9)
		aliases += fmt.Sprintf("  a%d: &a%[1]d [%s]\n", i, nine)
		merges += fmt.Sprintf("  a%d: &a%[1]d {<<: [%s]}\n", i, nine)
	}
	var fields, intents string
	for i := range maxEntries + 1 {
		intents += fmt.Sprintf("i%d: 1, ", i)
	}
	for i := range 65 {
		fields += fmt.Sprintf("f%d: u8, ", i)
	}
	for name, c := range map[string]struct{ text, want string }{
		"size":         {"#" + strings.Repeat("x", maxFileBytes), "limit of 1 MiB"},
		"nesting":      {"params: " + strings.Repeat("[", 40) + strings.Repeat("]", 40), "limit of 32 levels"},
		"cycle":        {"params: &p {a: *p}", "limit of 32 levels"},
		"merge cycle":  {"params: &p {<<: *p}", "limit of 32 levels"},
		"aliases":      {aliases, "limit of 100000 values"},
		"merges":       {merges, "limit of 100000 values"},
		"aliased text": {"params: {a: &a " + strings.Repeat("x", 100_000) + ", b: [" + strings.Repeat("*a, ", 200) + "]}", "16 MiB"},
		"fields":       {"schema: {a: {fields: {" + fields + "}}}", "limit of 64"},
		"rows":         {"schema: {a: &a {count: 40000, fields: {x: u8}}, b: *a}", "schema.b.count: is 40000; the counts must add up to 0 to 65536"},
		"cohorts":      {"cohorts: [" + strings.Repeat("{name: a, count: 1}, ", 65) + "]", "limit of 64"},
		"patterns":     {"behavior: {" + intents + "}", "limit of 1000"},
		"params":       {"params: {" + intents + "}", "limit of 1000"},
		"key":          {"params: {" + strings.Repeat("k", 257) + ": 1}", "limit of 256 bytes"},
		"text":         {"behavior: " + strings.Repeat("k", 4097), "limit of 4096 bytes"},
		"mistakes":     {"events: [" + strings.Repeat("{at: 1s, stal: 1s}, ", 2000) + "]", "and more"},
	} {
		_, err := Parse("s.yaml", []byte("world: w\n"+c.text))
		if got := fmt.Sprint(err); !strings.Contains(got, c.want) || len(got) > 10_000 {
			t.Errorf("%s: got %.300s, want %s", name, got, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample(f), "cohorts.mobile.network.rtt=1s")
	f.Add("world: {exec: [a]}\nparams: &p {<<: {a: 1}, b: !!int x}\nnetwork: lan", "network.loss=")
	f.Add("world: w\ncohorts: {name: a, count: 1}\nevents: [~]", "world.exec.0=[")
	f.Fuzz(func(t *testing.T, text, override string) {
		s, err := Parse("s.yaml", []byte(text), override)
		if err != nil {
			if strings.ContainsAny(err.Error(), "\x1b\r") {
				t.Errorf("a control character reaches the terminal: %q", err)
			}
			return
		}
		if _, err := json.Marshal(s); err != nil || len(s.Settings()) == 0 {
			t.Errorf("an accepted scenario cannot be passed on: %v", err)
		}
	})
}
