package listener

import (
	"context"
	"runtime"
	"runtime/metrics"
	"time"

	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/server/core"
	"simulate.example/simulate/internal/sys/alarm"
)

// loop ticks at each deadline, and runs errands in between.
func (s *Server) loop(ctx context.Context, beat func()) (err error) {
	var outgoing outgoing
	s.core, err = core.New(core.Config{
		Game: s.game, Host: s.host, Clock: wallClock{ctx, s.epoch, beat}, Poll: s.poll,
		Send: func(player int, payload []byte) { outgoing.add(s.players[player].conn, payload) },
	})
	if err != nil {
		return err
	}
	defer s.core.Close()
	bell := alarm.NewUrgent()
	defer bell.Close()
	pauses := newPauseMeter()
	for {
		if err := s.awaitTick(ctx, bell); err != nil {
			return err
		}
		tick, err := s.tick(pauses)
		if s.pushFeed(); err == nil && tick.Rooms == 0 {
			err = s.host.Collect() // no room is there to miss it
		}
		if err != nil {
			return err
		}
		outgoing.send()
		tick.Snapshots.Unsent = s.newlyUnsent()
		s.observers.add(tick)
	}
}

// tick runs one tick, and adds what only the operating system and the runtime know.
func (s *Server) tick(pauses *pauseMeter) (*measure.Tick, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	paused := pauses.total()
	for s.now() < s.core.Deadline() { // for wakeLead at most
	}
	cpu := threadCPU()
	tick, err := s.core.Tick()
	if err != nil {
		return nil, err
	}
	// Waiting for a world in another process would look like being pre-empted.
	if s.hostPID == 0 {
		tick.CPU = min(tick.Work, threadCPU()-cpu)
	}
	tick.Paused = min(tick.Work, pauses.total()-paused)
	return tick, nil
}

// wallClock is the core's clock. Each look at it shows that the tick is not hung.
type wallClock struct {
	ctx   context.Context
	epoch time.Time
	beat  func()
}

func (c wallClock) Now() time.Duration {
	c.beat()
	return time.Since(c.epoch)
}

// Spend keeps a core busy, as game code would.
func (c wallClock) Spend(d time.Duration) {
	for until := c.Now() + d; c.Now() < until && c.ctx.Err() == nil; {
	}
}

// pauseMeter reads how long the collector has stopped the process.
type pauseMeter [1]metrics.Sample

func newPauseMeter() *pauseMeter { return &pauseMeter{{Name: "/cpu/classes/gc/pause:cpu-seconds"}} }

func (m *pauseMeter) total() time.Duration {
	metrics.Read(m[:])
	// The metric counts a pause once for each processor.
	return time.Duration(m[0].Value.Float64() * float64(time.Second) / float64(runtime.GOMAXPROCS(0)))
}
