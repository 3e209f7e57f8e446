package analyze

import (
	"strings"
	"testing"
)

func TestFieldTypes(t *testing.T) {
	for _, c := range []struct {
		typed, client, server string
		want                  int64
	}{
		{"yaw=degrees", `"yaw": 270`, `"yaw": -90`, 0},
		{"yaw = Degrees", `"yaw": 359.999`, `"yaw": 0.001`, 0},
		{"yaw=degrees", `"yaw": 270`, `"yaw": 90`, 1},
		{"yaw=f64", `"yaw": 270`, `"yaw": -90`, 1},
		{"yaw=radians", `"yaw": 3.14159265`, `"yaw": -3.14159265`, 0},
		{"fuel=f32", `"fuel": 0.10000000149011612`, `"fuel": 0.1`, 0},
		{"X=i16*0.25", `"x": 1.1`, `"x": 1`, 0},
		{"x=i16*0.25", `"x": 1.2`, `"x": 1`, 1},
		{"mode=[walk, swim]", `"mode": "swim"`, `"mode": 1`, 0},
		{"mode=[walk, swim]", `"mode": "swim"`, `"mode": "walk"`, 1},
	} {
		rep, err := try(t, still(1, c.client), still(1, c.server), Options{Types: []string{c.typed}})
		if err != nil || rep.Mispredictions.Judged != 1 || rep.Mispredictions.Count != c.want {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestBadTypes(t *testing.T) {
	trace := still(1, `"yaw": 300, "mode": "fly"`)
	for typed, want := range map[string]string{
		"yaw":               "such as yaw=degrees",
		"yaw=degs":          "unknown type",
		"yaw=u8":            `client.jsonl:1: "yaw" is 300; its type holds only 0 to 255`,
		"yav=degrees":       `did you mean "yaw"`,
		"mode=[walk, swim]": `"mode" is "fly"; it must be one of walk, swim`,
	} {
		if _, err := try(t, trace, trace, Options{Types: []string{"mode=[fly]", typed}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", typed, err, want)
		}
	}
}
