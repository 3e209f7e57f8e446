package explain

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/output/html"
	"simulate.example/simulate/internal/result/recording"
)

// ForPage tells a recording's episodes for a page's viewer: the worst of each cause before a second of any.
func ForPage(r *recording.Recording) (episodes []html.Episode) {
	var stories []*Story
	tellers := map[*Story]*teller{}
	for _, e := range r.Episodes {
		t := tell(r, e)
		stories, tellers[t.Story] = append(stories, t.Story), t
	}
	for _, s := range Worst(stories, len(stories)) {
		episodes = append(episodes, html.Episode{
			Bot: s.Bot, Step: s.Step, Distance: s.Distance, Cause: string(s.Cause), Culprit: s.Culprit,
			Summary: s.summary(), Because: s.Because, Proof: s.proof(), Advice: s.Advice, Scene: tellers[s].scene(),
		})
	}
	return episodes
}

func (t *teller) scene() html.Scene {
	from := t.episode.From()
	scene := html.Scene{From: from, Parted: int(t.Parted.Step - from), Earlier: t.Parted.Earlier, Field: t.Parted.Field}
	own, wrong := recording.Path{Body: t.Body}, make([]uint64, len(t.Steps))
	for at, step := range t.Steps {
		scene.Notes = append(scene.Notes, strings.Join(step.Notes, "; "))
		predicted, actual := t.episode.Moments[at].Predicted, t.rows[at]
		row := slices.Clone(t.episode.Moments[at].Meant)
		t.tolerance.Sync(predicted, row)
		own.Seen, own.True = append(own.Seen, t.place(predicted, row)), append(own.True, t.place(predicted, actual))
		if actual != nil {
			wrong[at] = t.tolerance.Compare(predicted, actual).Fields
		}
	}
	scene.Bodies = append([]recording.Path{own}, t.episode.Others...)
	if t.Culprit != nil && t.Culprit.Body != t.Body {
		scene.Blamed = t.Culprit.Body
	}
	for _, index := range t.tolerance.IntentFields {
		scene.Fields = append(scene.Fields, t.field(index, wrong))
	}
	for _, b := range t.tolerance.Bindings {
		scene.Fields = append(scene.Fields, t.field(b.Field, wrong))
	}
	return scene
}

// place is where a row puts the body. In what the row does not map, the two sides are drawn alike.
func (t *teller) place(predicted layout.Vector, row []float64) *[3]float32 {
	if row == nil {
		return nil
	}
	vector := slices.Clone(predicted)
	t.tolerance.Lay(row, vector)
	return recording.Place(new(vector.Position()))
}

// field follows one field through the steps. wrong has, for each step, a bit for each field that was past epsilon.
func (t *teller) field(index int, wrong []uint64) html.Field {
	name := t.tolerance.Fields[index].Name
	f := html.Field{Name: name, Input: slices.Contains(t.intents, name), Levels: map[string]float64{}}
	text := func(values map[string]float64) string {
		if _, known := values[name]; !known {
			return ""
		}
		word := t.word(name, values)
		if word != "" && math.Abs(values[name]) < layout.Reserved { // a null would flatten the rest of the chart
			f.Levels[word] = values[name]
		}
		return cmp.Or(word, number(values[name]))
	}
	for at, step := range t.Steps {
		f.Predicted, f.True = append(f.Predicted, text(step.Predicted)), append(f.True, text(step.True))
		if wrong[at]&(1<<index) != 0 {
			f.Wrong = append(f.Wrong, at)
		}
	}
	return f
}
