package run

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/run/target"
	"simulate.example/simulate/internal/sys/alarm"
)

// phases is how many slots a tick is divided into. Bots are spread over them, so
// that their packets do not all come at once, for far less than a timer each.
const phases = 4

// liveWorker runs its bots' turns on the wall clock.
type liveWorker struct {
	live     *liveRun
	botGroup botGroup
	slots    [phases]slot
	seats    int

	mutex    sync.Mutex
	arriving []*livePlayer
}

type slot struct {
	// live and players are the same bots, in the same order.
	live    []*livePlayer
	players []*player
	// turn is the next one that is due, counted from the run's start.
	turn int64
}

func newLiveWorker(l *liveRun, host engine.Host) *liveWorker {
	return &liveWorker{live: l, botGroup: botGroup{game: l.game, host: host, cases: l.cases, lacksTruth: l.options.Server.Lacks(target.Truth) != ""}}
}

func (w *liveWorker) admit(p *livePlayer) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.arriving = append(w.arriving, p)
}

func (w *liveWorker) run(ctx context.Context) error {
	return engine.WatchHost(ctx, w.botGroup.host, func(beat func()) error {
		bell := alarm.New()
		defer bell.Close()
		timestep := w.live.game.Timestep
		for {
			phase := w.nextPhase()
			s, shift := &w.slots[phase], timestep.Period()*time.Duration(phase)/phases
			deadline := timestep.Due(s.turn) + shift
			if err := bell.Wait(ctx, w.live.shared.Epoch.Add(deadline)); err != nil {
				return err
			}
			beat()
			// A late worker does not run the turns it missed: its bots catch up in one.
			current := max(s.turn, timestep.Elapsed(w.live.now()-shift))
			missed := int(current - s.turn)
			s.turn = current + 1
			if err := w.turn(s, deadline, missed); err != nil {
				return err
			}
			w.seatArrivals()
		}
	})
}

// nextPhase is the slot that is due first. Going round in order would not do: after
// a stall one slot may have skipped a turn, and the rest would wait a tick behind it.
func (w *liveWorker) nextPhase() (first int) {
	for phase := range w.slots {
		if w.slots[phase].turn < w.slots[first].turn {
			first = phase
		}
	}
	return first
}

func (w *liveWorker) turn(s *slot, deadline time.Duration, missed int) error {
	if len(s.players) == 0 {
		return w.botGroup.host.Collect()
	}
	now := w.live.now()
	w.botGroup.runTime = now
	sent, err := w.botGroup.turn(s.players, deadline, w.live.now)
	if err != nil {
		return err
	}
	for i := range w.botGroup.batch.Turns {
		turn := &w.botGroup.batch.Turns[i]
		turn.Lag, turn.Missed = sent-deadline, missed
		s.live[i].conn.Amend(turn)
	}
	w.live.strain.note(sent - deadline)
	w.live.recorder.AddBots(now, &w.botGroup.batch)
	if len(w.botGroup.opened) > 0 {
		w.live.examiner.Queue(w.botGroup.opened)
	}
	for i, p := range slices.Backward(s.live) {
		if w.dismiss(p) {
			s.live, s.players = slices.Delete(s.live, i, i+1), slices.Delete(s.players, i, i+1)
		}
	}
	return nil
}

// seatArrivals starts the bots that have joined, in the slots by turns.
func (w *liveWorker) seatArrivals() {
	w.mutex.Lock()
	arriving := w.arriving
	w.arriving = nil
	w.mutex.Unlock()
	for _, p := range arriving {
		w.botGroup.startBot(&p.player, w.live.now())
		s := &w.slots[w.seats%phases]
		s.live, s.players, w.seats = append(s.live, p), append(s.players, &p.player), w.seats+1
	}
}

// dismiss reports whether a player is done, and if so says why and frees it.
func (w *liveWorker) dismiss(p *livePlayer) bool {
	p.broken = cmp.Or(p.conn.Err(), p.broken)
	switch {
	case p.leaving.Load():
		w.live.recorder.Left(p.number)
	case w.live.ctx.Err() != nil:
		return false // the run is over, and its own end closes the connections
	case p.broken != nil:
		w.live.recorder.Dropped(p.number, p.broken.Error())
	default:
		return false
	}
	p.bot.Close()
	go p.conn.Close("the bot left")
	return true
}
