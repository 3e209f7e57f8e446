package room_test

import (
	"testing"

	"simulate.example/simulate/internal/model/journal"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/server/room"
	toys "simulate.example/simulate/internal/testkit/recordingtest"
)

func TestAJournalCanBeginAndEndInARunningRoom(t *testing.T) {
	g := toys.Toy{}.Game(t)
	host, err := g.StartHost()
	toys.Must(t, err)
	r, err := room.New(room.Config{Game: g, Host: host})
	toys.Must(t, err)
	r.Join(0)
	toys.Must(t, r.Joins())
	r.SetInput(0, []float64{1})
	var w journal.Writer
	for _, to := range []*journal.Writer{nil, &w, nil} {
		r.SetJournal(to.Room(0))
		toys.Must(t, r.Simulate())
	}
	var seen []float64
	toys.Must(t, journal.NewReader(g.Layout).Read(w.Take(), func(c *journal.Call) error {
		if c.Room.Resumed && len(c.Room.Bodies) == 5 && (c.Kind == journal.Write || c.Kind == journal.Step) {
			seen = append(seen, c.Room.Bodies[4].Vector[layout.X])
		}
		return nil
	}))
	if len(seen) != 2 || seen[0] != 0.1 || seen[1] != 0.2 {
		t.Errorf("the cart was at %v", seen)
	}
}
