package run

import (
	"cmp"
	"slices"
	"time"

	"simulate.example/simulate/bots"
	"simulate.example/simulate/internal/net/netem"
	"simulate.example/simulate/world"
)

// virtualConn is one bot's modelled connection.
type virtualConn struct {
	run      *virtualRun
	player   player
	up, down flight

	// Events are reliable: they are never lost, but wait out a blackout.
	events    []flyingEvent
	oneWay    time.Duration
	darkUntil time.Duration
}

type flyingEvent struct {
	world.Event
	arrives time.Duration
}

type blackout struct {
	from, until time.Duration
	affects     func(bot int) bool
}

func newVirtualConn(v *virtualRun, bot int) *virtualConn {
	network, seed := v.game.Cohorts[v.game.CohortOf(bot)].Network, v.game.Scenario.Seed
	l := &virtualConn{run: v, oneWay: network.RTT / 2}
	l.player = player{number: bot, conn: l}
	l.up.path, l.down.path = netem.New(network, seed, bot, netem.Up), netem.New(network, seed, bot, netem.Down)
	return l
}

func (l *virtualConn) blackOut(b blackout) {
	if b.affects(l.player.number) {
		l.up.path.Blackout(b.from, b.until)
		l.down.path.Blackout(b.from, b.until)
		l.darkUntil = max(l.darkUntil, b.until)
	}
}

// The connection keeps the run's time, whatever the bot's own clock says.

func (l *virtualConn) Deliver(bot *bots.Bot) (err error) {
	for l.down.due(l.run.now()) {
		payload, arrived := l.down.pop()
		err = cmp.Or(err, bot.Receive(payload, l.run.options.rig.botTime(arrived)))
	}
	return err
}

func (l *virtualConn) Send(bot *bots.Bot, botTime time.Duration) {
	if payload, now := bot.Packet(botTime), l.run.now(); payload != nil {
		l.up.push(payload, now, l.run.options.rig.delayUp(l.player.number, now, payload))
	}
}

func (l *virtualConn) Post(event world.Event) error {
	l.events = append(l.events, flyingEvent{event, max(l.run.now(), l.darkUntil) + l.oneWay})
	return nil
}

// flight is the datagrams on their way in one direction, in order of arrival.
type flight struct {
	path    *netem.Path
	packets []packet
	spare   [][]byte
}

type packet struct {
	payload []byte
	arrives time.Duration
}

func (f *flight) push(payload []byte, now, extra time.Duration) {
	arrives, delivered := f.path.Send(now)
	if !delivered {
		return
	}
	var buffer []byte
	if last := len(f.spare) - 1; last >= 0 {
		buffer, f.spare = f.spare[last], f.spare[:last]
	}
	p, at := packet{append(buffer[:0], payload...), arrives + extra}, len(f.packets)
	for at > 0 && f.packets[at-1].arrives > p.arrives {
		at--
	}
	f.packets = slices.Insert(f.packets, at, p)
}

func (f *flight) due(now time.Duration) bool {
	return len(f.packets) > 0 && f.packets[0].arrives <= now
}

// pop returns the first datagram, which is valid until the next push.
func (f *flight) pop() (payload []byte, arrived time.Duration) {
	p := f.packets[0]
	f.packets, f.spare = slices.Delete(f.packets, 0, 1), append(f.spare, p.payload)
	return p.payload, p.arrives
}
