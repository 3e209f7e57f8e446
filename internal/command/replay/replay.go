// Package replay runs recorded steps again on today's world. It runs no room
// code, bot or network: what those did to the world is in the recording.
package replay

import (
	"context"
	"errors"
	"fmt"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/journal"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/result/recording"
	"simulate.example/simulate/world"
)

// Run replays a recording, or a saved episode. A world that cannot go on gives a [*fault.Fault].
func Run(ctx context.Context, today *game.Game, r *recording.Recording) (*Result, error) {
	translations, err := translate(r.Layout, today.Layout)
	if err != nil {
		return nil, err
	}
	host, err := today.StartHost()
	if err != nil {
		return nil, err
	}
	defer host.Close() //nolint:errcheck // any fault has come through a step
	s := &replayer{ctx: ctx, game: today, host: host, translations: translations}
	result := &Result{Format: 1, World: today.Name, Notes: append([]string{}, r.Changes(today)...)}
	err = engine.WatchHost(ctx, host, func(beat func()) error {
		if s.beat = beat; r.Excerpt {
			return s.replayEpisode(r, result)
		}
		return (&rerun{replayer: s, result: result, rooms: map[*journal.Room]*replayedWorld{}, bodies: map[*journal.Body]*body{}}).run(r)
	})
	if err != nil {
		return nil, err
	}
	if flaw := r.Flaw(); flaw != "" {
		result.Incomplete, result.Notes = true, append(result.Notes, flaw)
	}
	switch {
	case result.Difference != nil:
		result.Verdict = "fail"
	case r.Damaged || result.Steps == 0:
		result.Verdict = "inconclusive"
	default:
		result.Verdict = "pass"
	}
	return result, nil
}

// replayer is what every replayed world runs on.
type replayer struct {
	ctx          context.Context
	game         *game.Game
	host         engine.Host
	translations []*translation
	beat         func()
}

func (s *replayer) collect() error {
	if s.beat(); s.ctx.Err() != nil {
		return s.ctx.Err()
	}
	return s.host.Collect()
}

// replayedWorld is one replayed world.
type replayedWorld struct {
	engine.World
	slots int
	free  []int
	asked askedSpawns
}

// body is one of a replayedWorld's bodies. Its vector is as last read or written.
type body struct {
	*translation
	slot   int
	vector layout.Vector
}

func (s *replayer) open(side world.Side) *replayedWorld {
	return &replayedWorld{World: s.host.Open(engine.Options{Side: side, QueryCap: s.game.Scenario.Server.QueryCap})}
}

func (s *replayedWorld) create(t *translation, id string, recordedRow []float64) *body {
	row := t.row(recordedRow)
	b := &body{translation: t, slot: s.slots, vector: t.today.NewVector(row)}
	if last := len(s.free) - 1; last >= 0 {
		b.slot, s.free = s.free[last], s.free[:last]
	} else {
		s.slots++
	}
	s.Create(b.slot, t.today, id, row)
	return b
}

func (s *replayedWorld) remove(b *body) {
	s.Remove(b.slot)
	s.free = append(s.free, b.slot)
}

// setRow gives a body a recorded row. State that was not recorded is the body's own.
func (s *replayedWorld) setRow(b *body, recorded []float64) {
	row := b.row(recorded)
	for _, binding := range b.today.Bindings {
		if b.entries[binding.Entry] < 0 || b.fields[binding.Field] < 0 {
			row[binding.Field] = binding.Type.Round(b.vector[binding.Entry])
		}
	}
	s.SetRow(b.slot, row)
}

// put makes a body as recorded.
func (s *replayedWorld) put(b *body, recorded layout.Vector) {
	b.lay(recorded, b.vector)
	s.Write(b.slot, b.vector)
}

// rerun repeats a journal's calls one for one.
type rerun struct {
	*replayer
	result *Result
	rooms  map[*journal.Room]*replayedWorld
	bodies map[*journal.Body]*body
	hash   journal.Hash
}

// maxQueued bounds the calls that wait for a world in another process.
const maxQueued = 1 << 14

var errDiffers = errors.New("a step differs")

func (r *rerun) run(from *recording.Recording) error {
	numbers, resumed, calls := map[int]bool{}, false, 0
	err := from.Steps(func(c *journal.Call) error {
		if c.Kind == journal.Step {
			numbers[c.Room.Number], resumed = true, c.Room.Resumed
		}
		if calls++; calls%maxQueued == 0 {
			if err := r.collect(); err != nil {
				return err
			}
		}
		return r.repeat(c)
	})
	if r.result.Rooms = len(numbers); r.result.Steps > 0 {
		r.result.Hash = fmt.Sprintf("%016x", r.hash)
	}
	if !errors.Is(err, errDiffers) {
		return err
	}
	if resumed {
		r.result.Notes = append(r.result.Notes, "This room was running before the recording began, so any hidden state that it had then is missing.")
	}
	if note := r.buildNote(from); note != "" {
		r.result.Notes = append(r.result.Notes, note)
	}
	return nil
}

// buildNote says whether the world's code can be why a step differs, where that is known.
func (r *rerun) buildNote(from *recording.Recording) string {
	switch {
	case from.Build == "" || r.game.Build == "":
		return ""
	case from.Runtime == "" && r.game.Scenario.World.Module != "":
		return "This recording is from a version of simulate that kept no account of Node's version or of all the packages, " +
			"so it cannot tell whether the world's code has changed. A new recording can."
	case from.Build == r.game.Build && len(r.result.Notes) == 0:
		return "The world's code has not changed. Either it is not deterministic, " +
			"or room code changes the stepper or a body in ways that pose and state do not show, which a replay cannot repeat."
	case from.Build != r.game.Build && from.Runtime == r.game.Runtime:
		return fmt.Sprintf("The build was %s, and is %s today: the world's code or a package under it has changed.", figure.Clip(from.Build, 40), r.game.Build)
	}
	return ""
}

func (r *rerun) repeat(c *journal.Call) error {
	if err := r.matchSpawns(r.rooms[c.Room], c); err != nil {
		return err
	}
	switch s, b := r.rooms[c.Room], r.bodies[c.Body]; c.Kind {
	case journal.Open, journal.Resume:
		r.rooms[c.Room] = r.open(world.Server)
	case journal.Close:
		s.Close()
		delete(r.rooms, c.Room)
		for _, recorded := range c.Room.Bodies {
			delete(r.bodies, recorded)
		}
	case journal.Create:
		r.bodies[c.Body] = s.create(r.translations[c.Body.Collection.Index], c.Body.ID, c.Body.Row)
	case journal.Remove:
		s.remove(b)
		delete(r.bodies, c.Body)
	case journal.SetRow:
		s.setRow(b, c.Body.Row)
	case journal.Write:
		s.put(b, c.Body.Vector)
	case journal.Began:
		// A write is itself an event to many engines, so it is made only if it is needed.
		s.Read(b.slot, b.vector)
		if err := r.collect(); err != nil || b.differing(c.Body.Vector, b.vector) < 0 {
			return err
		}
		s.put(b, c.Body.Vector)
	case journal.Configure:
		s.Configure(&c.Room.Settings)
	case journal.Update:
		s.Update(c.Seconds)
	case journal.Step:
		return r.step(s, c)
	case journal.Failed:
		s.Step(c.Step, float64(r.game.Timestep))
		r.result.Notes = append(r.result.Notes, fmt.Sprintf("The recorded world failed in step %d. Today's gets through it.", c.Step))
		return r.collect()
	}
	return nil
}

func (r *rerun) step(s *replayedWorld, c *journal.Call) error {
	s.Step(c.Step, float64(r.game.Timestep))
	for _, recorded := range c.Room.Bodies {
		b := r.bodies[recorded]
		s.Read(b.slot, b.vector)
	}
	if err := r.collect(); err != nil {
		return err
	}
	for _, recorded := range c.Room.Bodies {
		b := r.bodies[recorded]
		if entry := b.differing(recorded.Vector, b.vector); entry >= 0 {
			if r.result.Difference == nil {
				r.result.Difference = &Difference{
					Room: c.Room.Number, Step: c.Step, Body: engine.BodyName(b.today.Name, recorded.ID), Field: b.today.EntryName(entry),
					Expected: Value(b.entry(recorded.Vector, entry)), Actual: Value(b.vector[entry]), collection: b.today,
				}
			}
			r.result.Difference.Bodies++
		}
	}
	if r.result.Difference != nil {
		return errDiffers
	}
	for _, recorded := range c.Room.Bodies {
		r.hash.Add(recorded.Vector)
	}
	r.result.Steps++
	return r.readSpawns(s, c)
}
