package check

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/layout"
)

// difference is the first place where two builds part.
type difference struct {
	scene             *scene
	step, body, entry int
	got, want         float64
	// restored is the step from which the differing build was replayed.
	restored int
	// spawned, if set, is the row in place of body, and event what befell it if no entry differs.
	spawned rowName
	event   string
	// fresh says that the build was made for that replay.
	fresh bool
}

// judge returns the first entry in which two vectors of a collection differ, or -1.
type judge func(c *layout.Collection, got, want layout.Vector) int

// exactly judges every channel and state field, bit for bit.
func exactly(_ *layout.Collection, got, want layout.Vector) int {
	for entry := range got {
		if math.Float64bits(got[entry]) != math.Float64bits(want[entry]) {
			return entry
		}
	}
	return -1
}

// exactlyAsMapped judges the fields of the schema, unrounded.
func exactlyAsMapped(c *layout.Collection, got, want layout.Vector) int {
	for _, binding := range c.Bindings {
		if got[binding.Entry] != want[binding.Entry] {
			return binding.Entry
		}
	}
	return -1
}

// withinEpsilon judges as a predicting bot does.
func withinEpsilon(g *game.Game) judge {
	var tolerances []layout.Tolerance
	for _, c := range g.Layout.Collections {
		tolerances = append(tolerances, c.Tolerance(g.Epsilon(), float64(g.Timestep)))
	}
	return func(c *layout.Collection, got, want layout.Vector) int {
		if slices.Equal(got, want) {
			return -1
		}
		var row [layout.MaxFields]float64
		c.Sync(filled(want), row[:])
		fields := tolerances[c.Index].Compare(filled(got), row[:]).Fields
		for _, binding := range c.Bindings {
			if fields&(1<<binding.Field) != 0 {
				return binding.Entry
			}
		}
		return -1
	}
}

// differ returns the first difference between two frames, or nil. It uses got up.
func (s *scene) differ(step int, got, want frame, same judge) *difference {
	s.spare = append(s.spare, got)
	for i := range s.bodies {
		if s.rows[step][i] == nil {
			continue
		}
		if entry := same(s.bodies[i].collection, got[i], want[i]); entry >= 0 {
			return &difference{scene: s, step: step, body: i, entry: entry, got: got[i][entry], want: want[i][entry]}
		}
	}
	return nil
}

func (d *difference) row() rowName {
	if d.spawned.collection != nil {
		return d.spawned
	}
	return rowName{d.scene.bodies[d.body].collection, d.scene.bodies[d.body].id}
}

func (d *difference) collection() *layout.Collection { return d.row().collection }
func (d *difference) bodyName() string               { return engine.BodyName(d.collection().Name, d.row().id) }

func (d *difference) field() string {
	if d.event != "" {
		return ""
	}
	return d.collection().EntryName(d.entry)
}

// place says where, and with which input.
func (d *difference) place() string {
	var intents []string
	for _, field := range d.collection().IntentFields {
		if d.spawned.collection != nil {
			break
		}
		value := d.scene.rows[d.step][d.body][field]
		intents = append(intents, d.collection().Fields[field].Name+"="+cmp.Or(d.collection().Codecs[field].Word(value), fmt.Sprintf("%.6g", value)))
	}
	place := fmt.Sprintf("at step %d of the %s scene", d.step, d.scene.name)
	if len(intents) > 0 {
		place += ", with input " + strings.Join(intents, " ")
	}
	return place
}

func (d *difference) String() string {
	if d.event != "" {
		return fmt.Sprintf("%s %s %s", d.bodyName(), d.event, d.place())
	}
	got, want := fmt.Sprintf("%.6g", d.got), fmt.Sprintf("%.6g", d.want)
	if got == want {
		got, want = fmt.Sprint(d.got), fmt.Sprint(d.want)
	}
	if d.entry >= layout.PoseChannels {
		field := d.collection().StateFields[d.entry-layout.PoseChannels]
		got, want = cmp.Or(d.collection().Word(field, d.got), got), cmp.Or(d.collection().Word(field, d.want), want)
	}
	return fmt.Sprintf("%s of %s was %s instead of %s %s", d.field(), d.bodyName(), got, want, d.place())
}
