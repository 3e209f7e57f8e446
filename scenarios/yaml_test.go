package scenarios

import (
	"fmt"
	"strings"
	"testing"
)

func TestAVersionDirectiveChangesNothing(t *testing.T) {
	for _, head := range []string{"%YAML 1.2\n---\n", "%YAML 1.1\n---\n", "\ufeff# ours\r\n\r\n%YAML  1.2 # the version\r\n---\r\n"} {
		s, err := Parse("s.yaml", []byte(head+"world: w\nbots: !!int 3\nparams: {note: \"%YAML 1.2\", day: 2020-01-01, sign: ! x}"))
		if err != nil || s.Bots != 3 || s.Params["note"] != "%YAML 1.2" {
			t.Errorf("%q: %+v, %v", head, s, err)
		}
	}
}

func TestWhatYAMLAsksForIsNotDropped(t *testing.T) {
	for text, want := range map[string]string{
		"world: w\nparams: {level: !include level.yaml}": `s.yaml:2: the tag "!include" means nothing`,
		"world: w\nnetwork: !env {rtt: 5ms}":             `s.yaml:2: the tag "!env"`,
		"world: w\nparams: {mesh: !!binary AAAA}":        `the tag "!!binary"`,
		"world: w\n!secret bots: 3":                      `s.yaml:2: the tag "!secret"`,
		"%YAML 2.0\n---\nworld: w":                       "write %YAML 1.2",
		"%YAML 1.2\nworld: w":                            "s.yaml:2: not valid YAML",
	} {
		if _, err := Parse("s.yaml", []byte(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q:\n got %v\nwant %s", text, err, want)
		}
	}
}
