package run

import (
	"cmp"
	"errors"
	"runtime"
	"slices"
	"time"

	"simulate.example/simulate/bots"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/run/sample"
	"simulate.example/simulate/internal/run/target"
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
	if !options.Virtual && options.Server.Lacks(target.OwnCores) != "" && g.Scenario.World.Name != "" {
		cores-- // the server's
	}
	workers := botCount / botsPerWorker
	if !options.Virtual && g.Scenario.World.Name == "" && predictingBots(g, botCount) >= predictingForTwo {
		workers = max(workers, 2)
	}
	return max(1, min(cores, workers))
}

// connection is the part of a [target.Conn] that a turn uses, and that a virtual run models.
type connection interface {
	Deliver(bot *bots.Bot) error
	Send(bot *bots.Bot, now time.Duration)
	Post(event world.Event) error
}

// player is a bot and its connection.
type player struct {
	number int
	conn   connection
	bot    *bots.Bot
	// broken is why the bot cannot go on, though the run can.
	broken error
}

// botGroup is the bots of one worker, which share a host and collect it together.
type botGroup struct {
	game  *game.Game
	host  engine.Host
	cases *sample.Sampler
	batch measure.Batch
	// lacksTruth says that causes must be found from the snapshots alone.
	lacksTruth bool
	// now is when the current turn began, on the bots' clock, and runTime the same on the run's.
	now, runTime time.Duration
	// opened is the cases that the turn brought.
	opened []*sample.Case
}

// startBot gives a player its bot.
func (g *botGroup) startBot(p *player, now time.Duration) {
	p.bot = bots.New(bots.Config{Game: g.game, Host: g.host, Number: p.number, Batch: &g.batch, Witness: g.witness(p.number), KeepsPast: g.lacksTruth}, now)
}

// witness returns what one of the bots tells of its mispredictions.
func (g *botGroup) witness(bot int) func(int64, uint32, bool, float64, func() *evidence.Case) {
	if g.game.Scenario.Diagnosis.Off {
		return nil
	}
	return func(step int64, serial uint32, own bool, distance float64, gather func() *evidence.Case) {
		if opened := g.cases.Open(g.runTime, bot, step, serial, own, distance, gather); opened != nil {
			g.opened = append(g.opened, opened)
		}
	}
}

// turn runs one tick of some players, which was due at deadline. It fills the
// batch, and returns when their inputs had left.
func (g *botGroup) turn(players []*player, deadline time.Duration, clock func() time.Duration) (sent time.Duration, err error) {
	g.batch.Reset()
	g.now, g.opened = clock(), g.opened[:0]
	// A world in another process wants all the bots' calls in one frame. In this
	// process, a bot takes its whole turn while its memory is in the processor's cache.
	together := max(1, len(players))
	if g.host.PID() == 0 {
		together = 1
	}
	for some := range slices.Chunk(players, together) {
		if sent, err = g.play(some, deadline, clock); err != nil {
			return 0, err
		}
	}
	return sent, g.host.Collect()
}

// play takes a group of players through the turn, side by side.
func (g *botGroup) play(players []*player, deadline time.Duration, clock func() time.Duration) (sent time.Duration, err error) {
	for _, p := range players {
		p.broken = cmp.Or(p.broken, p.conn.Deliver(p.bot))
	}
	if err := g.absorb(players); err != nil {
		return 0, err
	}
	for _, p := range players {
		sent = clock()
		if err := p.bot.Advance(sent, sent-deadline); err != nil {
			return 0, err
		}
		p.conn.Send(p.bot, sent)
	}
	if err := g.host.Collect(); err != nil {
		return 0, err
	}
	for _, p := range players {
		events, err := p.bot.Finish(g.now)
		if err != nil {
			return 0, err
		}
		for _, event := range events {
			p.broken = cmp.Or(p.broken, p.conn.Post(event))
		}
	}
	return sent, nil
}

// absorb has every bot judge its snapshots. A second snapshot waits for the first's replay.
func (g *botGroup) absorb(players []*player) error {
	for {
		waiting := false
		for _, p := range players {
			if p.broken != nil {
				continue
			}
			more, err := p.bot.Absorb(g.now)
			if _, faulty := errors.AsType[*fault.Fault](err); faulty {
				// A world that crashed leaves its reads unfilled, so its own fault comes first.
				return errors.Join(g.host.Collect(), err)
			}
			p.broken, waiting = err, waiting || more
		}
		if !waiting {
			return nil
		}
		if err := g.host.Collect(); err != nil {
			return err
		}
	}
}
