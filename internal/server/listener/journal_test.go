package listener

import (
	"testing"

	"simulate.example/simulate/internal/net/wire"
)

func TestAFeedThatNobodyTakesIsCutAndStaysCut(t *testing.T) {
	f := &feed{}
	room, ticks := f.journal.Room(0), 0
	for going := true; going && ticks < 1000; ticks++ {
		for range 10_000 {
			room.Update(1)
		}
		going = f.push()
	}
	frames, cut := f.take(nil)
	room.Update(1)
	if !cut || len(frames) < wire.MaxJournal*9/10 || len(frames) > wire.MaxJournal || f.push() {
		t.Errorf("after %d ticks, %d bytes wait; cut: %v", ticks, len(frames), cut)
	}
}
