package explain

import (
	"slices"
	"testing"

	"simulate.example/simulate/internal/output/html"
	"simulate.example/simulate/internal/run"
	toys "simulate.example/simulate/internal/testkit/recordingtest"
	"simulate.example/simulate/world"
)

func pageEpisodes(t *testing.T, toy toys.Toy, overrides ...string) []html.Episode {
	t.Helper()
	return ForPage(toys.Open(t, toys.Record(t, toy.Game(t, overrides...), run.Options{})))
}

func TestASceneHasBothPathsAndTheStepWhereTheyPart(t *testing.T) {
	scene := pageEpisodes(t, toys.Toy{Rules: toys.Before(101, func(row world.Row) { row.Set("z", 1) })})[0].Scene
	if scene.From+int64(scene.Parted) != 101 || scene.Field != "z" || scene.Notes[scene.Parted] != "room code wrote z" || len(scene.Bodies) != 1 {
		t.Fatalf("%+v", scene)
	}
	for at, seen := range scene.Bodies[0].Seen {
		want := *seen
		if at >= scene.Parted {
			want[2] = 1
		}
		if actual := *scene.Bodies[0].True[at]; actual != want || seen[2] != 0 {
			t.Errorf("step %d: predicted at %v, and truly at %v", at, *seen, actual)
		}
	}
	for _, f := range scene.Fields {
		if want := map[string][]int{"z": {scene.Parted, scene.Parted + 1}}[f.Name]; !slices.Equal(f.Wrong, want) || f.Input != (f.Name == "steer") {
			t.Errorf("%+v", f)
		}
	}
	if clean := pageEpisodes(t, toys.Toy{}); clean != nil {
		t.Errorf("a clean run has %d episodes", len(clean))
	}
}

func TestASceneHasTheBodiesThatMattered(t *testing.T) {
	episodes := pageEpisodes(t, toys.Toy{Pull: true}, "server.query_cap=2")
	scene := episodes[slices.IndexFunc(episodes, func(e html.Episode) bool { return e.Cause == "query-cap" })].Scene
	if len(scene.Bodies) != 5 {
		t.Fatalf("%d bodies", len(scene.Bodies))
	}
	for _, other := range scene.Bodies[1:] {
		// The crates stand still, so the client has them where they are.
		if last := len(scene.Notes) - 1; len(other.True) != last+1 || other.Body[:6] == "crates" && *other.Seen[last] != *other.True[last] {
			t.Errorf("%+v", other)
		}
	}
}
