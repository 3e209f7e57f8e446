package replay

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"simulate.example/simulate/internal/analysis/diagnose"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/result/recording"
	"simulate.example/simulate/world"
)

// inTheGame are the causes that a world, its schema or its tuning can mend.
var inTheGame = []cause.Kind{cause.HiddenState, cause.ServerOnly, cause.Timestep, cause.Precision, cause.QueryCap, cause.Overflow, cause.PerFrame}

// savedEpisode is ready to be played by either side.
//
// Both sides are played afresh, since a mended world need not do what the recorded
// one did. The client is told all that the network kept from it: the inputs that the
// server applied, room code's writes, and the other bodies. What error is left is the game's.
type savedEpisode struct {
	*replayer
	*recording.Episode
	subject string
	frames  []frame
	// begin and end are the frames of the rebase and of the misprediction.
	begin, end int
	// outOfView is the culprit, if the server did not send it and today's would not either.
	outOfView string
}

func (s *replayer) replayEpisode(r *recording.Recording, result *Result) error {
	sc, err := s.openEpisode(r)
	if err != nil {
		return err
	}
	result.Steps, result.Rooms = int64(sc.end-sc.begin), 1
	result.Episode = &Episode{Bot: sc.Bot, Step: sc.Step, Body: sc.subject, Cause: sc.Cause, Reproduces: slices.ContainsFunc(inTheGame, sc.Has)}
	if sc.blamesUnseen() {
		result.Episode.Reproduces, sc.outOfView = true, sc.beyondView(sc.Culprit.Body)
	}
	if !result.Episode.Reproduces {
		result.Notes = append(result.Notes, fmt.Sprintf("The cause, %s, is not one that this test repeats. It checks instead that the client "+
			"agrees with the server once it is told the true inputs, room code's writes and the other bodies.", sc.Cause))
	}
	sent, truth, err := sc.playServer()
	// How far ahead the client was at the rebase is known only to a snapshot or so, so each likely lead is tried.
	likely := int(min(max(sc.Lead, 0), recording.MaxLead))
	for lead := max(likely-2, 0); lead <= likely+2 && err == nil && result.Difference == nil; lead++ {
		var predicted *body
		if predicted, err = sc.playClient(lead, sent); err == nil {
			result.Difference = sc.judge(predicted, truth)
		}
	}
	if err == nil && result.Difference == nil && sc.Held != nil && sc.begin < sc.end {
		err = sc.tryHeld(result)
	}
	return err
}

func (s *replayer) openEpisode(r *recording.Recording) (*savedEpisode, error) {
	frames, err := readFrames(r)
	if err != nil {
		return nil, err
	}
	if r.Flaw() != "" || len(r.Episodes) != 1 {
		return nil, errors.New("the episode is cut off or damaged; save it again")
	}
	e := r.Episodes[0]
	sc := &savedEpisode{replayer: s, Episode: e, subject: e.Body(r.Layout), frames: frames}
	begin, end := e.ServerSpan()
	sc.begin, sc.end = lastOfStep(frames, begin), lastOfStep(frames, end)
	lacksSubject := func(f frame) bool {
		return !slices.ContainsFunc(f.parts, func(p part) bool { return p.name == sc.subject && p.collection == e.Collection })
	}
	if sc.begin < 0 || sc.end < sc.begin || slices.ContainsFunc(frames[sc.begin:sc.end+1], lacksSubject) {
		return nil, errors.New("the episode lacks the steps of its own body; save it again")
	}
	return sc, nil
}

// playServer returns the subject's row in the two snapshots.
func (s *savedEpisode) playServer() (atBegin, atEnd []float64, err error) {
	t := s.newPlayback(world.Server, float64(s.game.Timestep))
	defer func() { t.Close() }()
	if err := t.play(0, s.begin); err != nil {
		return nil, nil, err
	}
	t.keepToRecord(&s.frames[s.begin])
	atBegin = t.snapshot()
	if err := t.play(s.begin+1, s.end); err != nil {
		return nil, nil, err
	}
	return atBegin, t.snapshot(), nil
}

// snapshot is the subject's row as the wire would carry it now.
func (t *playback) snapshot() []float64 {
	b := t.bodies[t.subject]
	row := b.row(t.Sent)
	b.today.Sync(b.vector, row)
	return row
}

// playClient predicts so many steps past the first snapshot, rebases on it, and replays to the second.
func (s *savedEpisode) playClient(lead int, sent []float64) (*body, error) {
	t := s.newPlayback(world.Client, s.tuning().Timestep)
	defer t.Close()
	if err := t.play(0, s.begin); err != nil {
		return nil, err
	}
	history := map[string]layout.Vector{}
	for name, b := range t.bodies {
		history[name] = slices.Clone(b.vector)
	}
	// The channels that the schema does not map are as the real client had them.
	subject := t.bodies[s.subject]
	subject.lay(s.Moments[0].Predicted, history[s.subject])
	subject.today.Lay(sent, history[s.subject])
	if err := t.play(s.begin+1, min(s.begin+lead, len(s.frames)-1)); err != nil {
		return nil, err
	}
	for _, p := range t.matchBodies(&s.frames[s.begin]) {
		b := t.bodies[p.name]
		copy(b.vector, history[p.name])
		t.Write(b.slot, b.vector)
	}
	err := t.play(s.begin+1, s.end)
	return t.bodies[s.subject], err
}

func (s *savedEpisode) tuning() world.Tuning { return s.game.Cohorts[s.game.CohortOf(s.Bot)].Tuning }

// judge returns the field that is furthest past today's epsilon, or nil.
func (s *savedEpisode) judge(b *body, truth []float64) (worst *Difference) {
	tolerance := b.today.Tolerance(s.tuning().Epsilon, s.tuning().Timestep)
	past, sign, most := tolerance.Compare(b.vector, truth).Fields, tolerance.RotationSign(b.vector, truth), 0.0
	for i, binding := range tolerance.Bindings {
		excess := math.Abs(binding.Gap(b.vector, truth, sign)) / tolerance.Limits[i]
		if past&(1<<binding.Field) != 0 && (worst == nil || excess > most) {
			most, worst = excess, &Difference{
				Room: s.Room, Step: s.Step, Body: s.subject, Field: b.today.Fields[binding.Field].Name, Bodies: 1,
				Expected: Value(truth[binding.Field]), Actual: Value(binding.Type.Round(b.vector[binding.Entry])), collection: b.today,
			}
		}
	}
	return worst
}

// playback is one side's run through a saved episode.
type playback struct {
	*savedEpisode
	*replayedWorld
	side   world.Side
	dt     float64
	bodies map[string]*body
	// clamped says that the culprit is another body, and has become a proxy with a clamped value.
	clamped bool
}

func (s *savedEpisode) newPlayback(side world.Side, dt float64) *playback {
	return &playback{savedEpisode: s, replayedWorld: s.open(side), side: side, dt: dt, bodies: map[string]*body{}}
}

// matchBodies makes the world's bodies those of a frame, and returns their parts.
func (t *playback) matchBodies(f *frame) []part {
	parts := f.parts
	// Which hits a capped query keeps depends on the bodies that the client had, and on their order.
	if t.side == world.Client && t.Has(cause.QueryCap) {
		parts = slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return p.name != t.subject && !slices.Contains(t.Seen, p.name) })
		slices.SortStableFunc(parts, func(a, b part) int { return cmp.Compare(slices.Index(t.Seen, a.name), slices.Index(t.Seen, b.name)) })
	}
	if t.side == world.Client && t.outOfView != "" {
		parts = slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return p.name == t.outOfView })
	}
	for _, name := range slices.Sorted(maps.Keys(t.bodies)) {
		if !slices.ContainsFunc(parts, func(p part) bool { return p.name == name }) {
			t.remove(t.bodies[name])
			delete(t.bodies, name)
		}
	}
	for _, p := range parts {
		if t.bodies[p.name] == nil {
			t.bodies[p.name] = t.create(t.translations[p.collection], p.id, p.row)
		}
	}
	return parts
}

// keepToRecord puts the subject where the recording has it after a frame.
func (t *playback) keepToRecord(f *frame) {
	for _, p := range f.parts {
		if b := t.bodies[p.name]; p.name == t.subject && b.differing(p.after, b.vector) >= 0 {
			t.put(b, p.after)
		}
	}
}

// play steps through some frames. Every body is held to the recording, except the subject after the rebase.
func (t *playback) play(first, last int) error {
	for i := first; i <= last; i++ {
		f := &t.frames[i]
		t.prepare(f)
		parts := t.matchBodies(f)
		for _, p := range parts {
			switch b := t.bodies[p.name]; {
			case p.name != t.subject && t.pinClamped(b, p):
			case p.name != t.subject || i <= t.begin || f.woken:
				if b.differing(p.before, b.vector) >= 0 {
					t.put(b, p.before)
				}
			case !slices.Equal(p.rested, p.before):
				from, to := slices.Clone(b.vector), slices.Clone(b.vector)
				b.lay(p.rested, from)
				b.lay(p.before, to)
				// A server with room code books what update did as a write, which the client must not be told.
				if field := t.blamed(cause.PerFrame, b, p.name); field != nil {
					to[field.Entry] = from[field.Entry]
				}
				diagnose.RepeatWrite(b.vector, from, to)
				t.Write(b.slot, b.vector)
			}
			t.setRow(t.bodies[p.name], p.row)
		}
		t.replayedWorld.Step(f.step, t.dt)
		if err := t.readAll(parts); err != nil {
			return err
		}
	}
	return nil
}

func (t *playback) readAll(parts []part) error {
	for _, p := range parts {
		t.Read(t.bodies[p.name].slot, t.bodies[p.name].vector)
	}
	return t.collect()
}

// blamed returns the field of a body that is the episode's culprit under a cause, or nil.
func (t *playback) blamed(kind cause.Kind, b *body, name string) *layout.Binding {
	if c := t.Culprit; c != nil && c.Cause == kind && c.Body == name {
		for i, binding := range b.today.Bindings {
			if b.today.Fields[binding.Field].Name == c.Field {
				return &b.today.Bindings[i]
			}
		}
	}
	return nil
}

// pinClamped gives the client another body as the wire carries it, for as long as today's type clamps the value that was blamed.
func (t *playback) pinClamped(b *body, p part) bool {
	field := t.blamed(cause.Overflow, b, p.name)
	if field == nil || t.side != world.Client {
		return false
	}
	vector := slices.Clone(b.vector)
	b.lay(p.before, vector)
	if t.clamped = t.clamped || field.Clamps(vector[field.Entry]); t.clamped {
		vector[field.Entry] = field.Round(vector[field.Entry])
		t.Pin(b.slot, &layout.Pin{Vector: vector})
	}
	return t.clamped
}

// prepare does what only a server does before a step.
func (t *playback) prepare(f *frame) {
	if t.side != world.Server {
		return
	}
	if f.woken {
		t.Close()
		t.replayedWorld, t.bodies = t.open(t.side), map[string]*body{}
	}
	for _, seconds := range f.updates {
		t.Update(seconds)
	}
	if f.settings != nil {
		t.Configure(f.settings)
	}
}
