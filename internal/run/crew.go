package run

import (
	"errors"
	"runtime"
	"slices"
	"time"

	"simulate.example/simulate/bots"
	"simulate.example/simulate/internal/engine"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/measure"
	"simulate.example/simulate/world"
)

// botsPerWorker is the least that are worth another goroutine, and for a world
// in another language another process.
const botsPerWorker = 50

// predictingForTwo bots can fill one thread if their world has a rigid-body
// engine, so live they get a second process, however few the bots are.
const predictingForTwo = 12

func chooseWorkers(g *game.Game, botCount int, options Options) int {
	cores := runtime.GOMAXPROCS(0)
	// A worker whose world is in another process spends much of its turn waiting, so those are not held back.
	if !options.Virtual && options.Server == nil && g.Scenario.World.Name != "" {
		cores-- // the embedded server's
	}
	workers := botCount / botsPerWorker
	if !options.Virtual && g.Scenario.World.Name == "" && predictingBots(g, botCount) >= predictingForTwo {
		workers = max(workers, 2)
	}
	return max(1, min(cores, workers))
}

// line is a bot's connection to the server.
type line interface {
	// drain hands over what has arrived by now.
	drain(now time.Duration, receive func(payload []byte, arrived time.Duration))
	send(payload []byte, now time.Duration)
	post(event world.Event, now time.Duration)
}

// player is a bot on a line.
type player struct {
	number int
	line   line
	bot    *bots.Bot
	// broken is why the bot cannot go on, though the run can.
	broken error
	// receive is kept so that a turn allocates nothing.
	receive func(payload []byte, arrived time.Duration)
}

// crew is the bots of one worker, which share a host and collect it together.
type crew struct {
	game  *game.Game
	host  engine.Host
	cases *caseload
	batch measure.Batch
	// now is when the current turn began, on the bots' clock, and runTime the same on the run's.
	now, runTime time.Duration
	// opened is the cases that the turn brought.
	opened []*openCase
}

// enlist gives a player its bot.
func (c *crew) enlist(p *player, now time.Duration) {
	p.bot = bots.New(bots.Config{Game: c.game, Host: c.host, Number: p.number, Batch: &c.batch, Witness: c.witness(p.number)}, now)
	p.receive = func(payload []byte, arrived time.Duration) {
		if p.broken == nil {
			p.broken = p.bot.Receive(payload, arrived)
		}
	}
}

// turn runs one tick of some players, which was due at deadline. It fills the
// batch, and returns when their inputs had left.
func (c *crew) turn(players []*player, deadline time.Duration, clock func() time.Duration) (sent time.Duration, err error) {
	c.batch.Reset()
	c.now, c.opened = clock(), c.opened[:0]
	// A world in another process wants all the bots' calls in one frame. In this
	// process, a bot takes its whole turn while its memory is in the processor's cache.
	together := max(1, len(players))
	if c.host.PID() == 0 {
		together = 1
	}
	for group := range slices.Chunk(players, together) {
		if sent, err = c.play(group, deadline, clock); err != nil {
			return 0, err
		}
	}
	return sent, c.host.Collect()
}

// play takes a group of players through the turn, side by side.
func (c *crew) play(players []*player, deadline time.Duration, clock func() time.Duration) (sent time.Duration, err error) {
	for _, p := range players {
		p.line.drain(c.now, p.receive)
	}
	if err := c.absorb(players); err != nil {
		return 0, err
	}
	for _, p := range players {
		sent = clock()
		if err := p.bot.Advance(sent, sent-deadline); err != nil {
			return 0, err
		}
		if payload := p.bot.Packet(sent); payload != nil {
			p.line.send(payload, sent)
		}
	}
	if err := c.host.Collect(); err != nil {
		return 0, err
	}
	for _, p := range players {
		events, err := p.bot.Finish(c.now)
		if err != nil {
			return 0, err
		}
		for _, event := range events {
			p.line.post(event, sent)
		}
	}
	return sent, nil
}

// absorb has every bot judge its snapshots. A second snapshot waits for the first's replay.
func (c *crew) absorb(players []*player) error {
	for {
		waiting := false
		for _, p := range players {
			if p.broken != nil {
				continue
			}
			more, err := p.bot.Absorb(c.now)
			if _, faulty := errors.AsType[*engine.Fault](err); faulty {
				// A world that crashed leaves its reads unfilled, so its own fault comes first.
				return errors.Join(c.host.Collect(), err)
			}
			p.broken, waiting = err, waiting || more
		}
		if !waiting {
			return nil
		}
		if err := c.host.Collect(); err != nil {
			return err
		}
	}
}
