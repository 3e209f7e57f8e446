package check

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"simulate.example/simulate/internal/base/rng"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/scenarios"
)

// The size of the scenes. Users pin the hash of what they give, so a change
// here breaks their builds.
const (
	seed          = 1
	players       = 8
	mostRows      = 16 // of each collection that the server owns
	idleSteps     = 60
	spreadSteps   = 600
	crowdedScenes = 3
	crowdedSteps  = 100
	extraSteps    = 200
)

// scene is some bodies, and once recorded, what they were told and what they did.
type scene struct {
	name   string
	bodies []body
	// steps are recorded, and the trials replay the first length of them.
	steps, length int
	// idle leaves the intents at their spawn values, and scripted lets scripts play.
	idle, scripted bool
	// extra scenes are no part of the hash.
	extra bool

	// A scene that a room played has cues, by step. It is judged only from the step
	// first, and has no frames before that.
	cues            map[int]*cue
	first, queryCap int

	// rows[s][b] steers body b in step s, and frames[s][b] is the body after it.
	// Step 0 is the creation. A body has no row in a step that it is absent from.
	rows   [][][]float64
	frames []frame
	spawns spawnRecording
	// spare frames have been compared, and are read into again.
	spare []frame
}

// frame is every body of a scene at one step.
type frame []layout.Vector

type body struct {
	collection *layout.Collection
	id         string
	// number is the owner of an owned row, else the row's place in its collection.
	number   int
	spawn    []float64
	behavior scenarios.Behavior
}

// slots lists the rows that have bodies. The others are only there for scripts to see.
func (s *scene) slots() []int {
	var slots []int
	for slot, b := range s.bodies {
		if b.collection.Physical() {
			slots = append(slots, slot)
		}
	}
	return slots
}

func (s *scene) newFrame() frame {
	if last := len(s.spare) - 1; last >= 0 {
		f := s.spare[last]
		s.spare = s.spare[:last]
		return f
	}
	total := 0
	for _, b := range s.bodies {
		total += b.collection.Width()
	}
	values, f := make([]float64, total), make(frame, len(s.bodies))
	for i, b := range s.bodies {
		width := b.collection.Width()
		f[i], values = values[:width:width], values[width:]
	}
	return f
}

// plan lists the scenes of a game.
func plan(g *game.Game, quick bool) []*scene {
	roomSize := players
	if size := g.Scenario.Server.RoomSize; size > 0 {
		roomSize = min(size, players)
	}
	cast := func(name string, steps, players, rows int) *scene {
		return &scene{name: name, steps: steps, bodies: castBodies(g, name, players, rows)}
	}
	idle := cast("idle", idleSteps, 1, 1)
	idle.idle = true
	scenes := []*scene{idle, cast("spread", spreadSteps, roomSize, mostRows)}
	for round := range crowdedScenes {
		crowded := cast(fmt.Sprint("crowded ", round+1), crowdedSteps, roomSize, mostRows)
		crowded.crowd(round)
		scenes = append(scenes, crowded)
	}
	if slices.ContainsFunc(behaviors(g), func(b scenarios.Behavior) bool { return b.Script != "" }) {
		scripted := cast("scripted", extraSteps, roomSize, mostRows)
		scripted.scripted, scripted.extra = true, true
		scenes = append(scenes, scripted)
	}
	if whole := cast("whole", extraSteps, roomSize, math.MaxInt); !quick && len(whole.bodies) > len(scenes[1].bodies) {
		whole.extra = true
		scenes = append(scenes, whole)
	}
	return scenes
}

// behaviors come from the scenario, since the game's cohorts depend on the bot count.
func behaviors(g *game.Game) []scenarios.Behavior {
	all := []scenarios.Behavior{g.Scenario.Behavior}
	for _, cohort := range g.Scenario.Cohorts {
		all = append(all, cohort.Behavior)
	}
	return all
}

// castBodies spawns rows in a room's order: the server's, then each player's.
func castBodies(g *game.Game, purpose string, players, rows int) []body {
	var bodies []body
	choices := behaviors(g)
	add := func(c *layout.Collection, id string, number int) {
		spawn := c.NewRow(rng.New(seed, number, purpose+"/spawn/"+c.Name))
		bodies = append(bodies, body{c, id, number, spawn, choices[number%len(choices)]})
	}
	for _, c := range g.Layout.Collections {
		// A collection that starts empty is filled by room code, so it gets one row.
		for row := 0; !c.Owned && !c.Spawnable && row < min(max(c.Count, 1), rows); row++ {
			add(c, strconv.Itoa(row), row)
		}
	}
	for player := range players {
		for _, c := range g.Layout.Owned {
			add(c, "p"+strconv.Itoa(player), player)
		}
	}
	return bodies
}

// crowd draws the bodies toward one point: the middle of the players' spawn
// area, or in later rounds one of the server's bodies. The world's units are
// unknown, so each body keeps a different share of its distance. Each stays in
// its own spawn range, so nothing is tried that a run could not meet.
func (s *scene) crowd(round int) {
	slots := s.slots()
	if len(slots) == 0 {
		return
	}
	last := s.bodies[slots[len(slots)-1]].collection
	center := last.NewVector(last.NewRow(nil))
	random := rng.New(seed, round, "crowd")
	if anchors := s.anchors(); round > 0 && len(anchors) > 0 {
		anchor := anchors[(round-1)%len(anchors)]
		center = anchor.collection.NewVector(anchor.spawn)
	}
	for _, b := range s.bodies {
		share := math.Ldexp(1, -3-round-random.IntN(5))
		for _, binding := range b.collection.Bindings {
			span, drawn := b.collection.Spawn[b.collection.Fields[binding.Field].Name]
			if drawn && binding.Entry <= layout.Z {
				near := center[binding.Entry] + float64((b.spawn[binding.Field]-center[binding.Entry])*share)
				b.spawn[binding.Field] = binding.Type.Round(min(max(near, span.Min), span.Max))
			}
		}
	}
}

// anchors are the first body of each collection that the server owns.
func (s *scene) anchors() []body {
	return slices.DeleteFunc(slices.Clone(s.bodies), func(b body) bool {
		return b.collection.Owned || b.number > 0 || !b.collection.Physical()
	})
}
