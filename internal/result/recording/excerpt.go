package recording

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/journal"
	"simulate.example/simulate/internal/model/layout"
)

const (
	// leadIn is the steps kept before an episode, in which a fresh world gains the state that no row shows.
	leadIn = 40
	// MaxLead bounds the steps kept after it, which the client had already predicted.
	MaxLead = 60
)

// excerpt copies the calls that concern some bodies of one room, over a few steps.
type excerpt struct {
	*journal.RoomWriter
	room        int
	wanted      map[string]bool
	first, last int64
	// slots is nil until the copy has begun.
	slots    map[*journal.Body]int
	nextSlot int
	copied   []int64
}

var errPast = errors.New("the excerpt is whole")

// WriteEpisode writes an episode with the steps around it, as a small recording of its own.
// This recording lies in the folder from, and the new one will in to.
func (r *Recording) WriteEpisode(out io.Writer, e *Episode, from, to string) error {
	if e.Inferred {
		return errors.New("a server of your own keeps no record of its steps, so this episode can be explained but not saved")
	}
	var calls journal.Writer
	begin, end := e.ServerSpan()
	x := &excerpt{RoomWriter: calls.Room(e.Room), room: e.Room, wanted: map[string]bool{}, first: begin - leadIn, last: end + min(e.Lead+2, MaxLead)}
	for _, name := range slices.Concat(e.Seen, e.Unseen) {
		x.wanted[name] = true
	}
	if err := r.Steps(x.take); err != nil && !errors.Is(err, errPast) {
		return err
	}
	if begin == end || !slices.Contains(x.copied, begin) || !slices.Contains(x.copied, end) {
		return fmt.Errorf("the recording does not have the server's steps %d to %d, so this episode cannot be saved", min(begin, end-1), end)
	}
	header := r.Header
	header.Excerpt, header.Origin = true, r.Origin.moved(from, to)
	w := NewWriter(out, header)
	w.Add(calls.Take())
	_, err := w.Finish([]*Episode{e}, Ending{})
	return err
}

func (x *excerpt) take(c *journal.Call) error {
	switch {
	case c.Room.Number != x.room:
	case x.slots != nil:
		return x.copy(c)
	case c.Kind == journal.Step && c.Step >= x.first-1:
		x.slots = map[*journal.Body]int{}
		x.Open(journal.Resume)
		for _, b := range c.Room.Bodies {
			if x.create(b) {
				x.Set(journal.Write, x.slots[b], b.Vector)
			}
		}
	}
	return nil
}

func (x *excerpt) create(b *journal.Body) (wanted bool) {
	if wanted = x.wanted[engine.BodyName(b.Collection.Name, b.ID)]; wanted {
		x.slots[b] = x.nextSlot
		x.Create(x.nextSlot, b.Collection, b.ID, b.Row)
		x.nextSlot++
	}
	return wanted
}

func (x *excerpt) copy(c *journal.Call) error {
	slot, kept := x.slots[c.Body]
	switch {
	case c.Kind == journal.Open || c.Kind == journal.Resume:
		x.Open(c.Kind)
	case c.Kind == journal.Close:
		x.Close()
	case c.Kind == journal.Create:
		x.create(c.Body)
	case c.Kind == journal.Configure:
		x.Configure(&c.Room.Settings)
	case c.Kind == journal.Update:
		x.Update(c.Seconds)
	case c.Kind == journal.Step:
		x.Step(c.Step, func(yield func(int, layout.Vector) bool) {
			for _, b := range c.Room.Bodies {
				if slot, kept := x.slots[b]; kept && !yield(slot, b.Vector) {
					return
				}
			}
		})
		if x.copied = append(x.copied, c.Step); c.Step >= x.last {
			return errPast
		}
	case !kept:
	case c.Kind == journal.Remove:
		x.Remove(slot)
	case c.Kind == journal.SetRow:
		x.SetRow(slot, c.Body.Row)
	default:
		x.Set(c.Kind, slot, c.Body.Vector)
	}
	return nil
}
