package run

import (
	"errors"
	"fmt"
	"time"
)

// Shard is share Index, from 0, of a run in Count shares.
type Shard struct {
	Index, Count int
	// Wait is how long past the ramp the server waits for the other shards' bots.
	Wait time.Duration
}

// Check says what is wrong with running this share of so many bots, if anything.
func (s Shard) Check(bots int, remote bool) error {
	switch {
	case s.Count > 1 && !remote:
		return errors.New("shards share one server: start it with `simulate serve`, and name it with --server")
	case s.Count > bots:
		return fmt.Errorf("%d shards cannot share %d bots; use fewer shards", s.Count, bots)
	}
	return nil
}

// span returns the shard's run of a scenario's bot numbers, from first to before end.
func (s Shard) span(bots int) (first, end int) {
	count := max(1, s.Count)
	return bots * s.Index / count, bots * (s.Index + 1) / count
}

// owns reports whether a bot that was added to a scenario's own falls to this shard.
func (s Shard) owns(bot, bots int) bool { return (bot-bots)%max(1, s.Count) == s.Index }
