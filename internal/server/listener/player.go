package listener

import (
	"context"
	"fmt"
	"time"

	"simulate.example/simulate/internal/net/quic"
	"simulate.example/simulate/internal/net/wire"
	"simulate.example/simulate/world"
)

// A bot may send floodFactor datagrams and as many events for each tick, and
// save up floodBurst of either. One that sends no datagram for silenceLimit has stalled.
const (
	floodFactor  = 8
	floodBurst   = 1024
	silenceLimit = 40 * time.Second
)

// player is a bot's connection, as the tick's goroutine keeps it.
type player struct {
	conn    *quic.Conn
	heard   time.Duration
	credit  credit
	dropped bool
	// unsent is how many of the snapshots that its send queue dropped are in some tick's account.
	unsent int
}

// credit is what a client may still send.
type credit struct {
	spent float64
	at    time.Duration
}

// spend reports whether so many more messages are within the limit.
func (s *Server) spend(c *credit, count int, now time.Duration) bool {
	c.spent, c.at = max(0, c.spent-floodFactor*s.game.Timestep.Steps(now-c.at))+float64(count), now
	return c.spent <= floodBurst
}

// play keeps a bot in the game, and passes on its events.
func (s *Server) play(ctx context.Context, c *client) {
	bot := c.hello.Bot
	if !s.seats.take(c) {
		c.refuse(ctx, wire.Welcome{Refused: fmt.Sprintf("bot %d is already playing; is another run using this server?", bot)})
		return
	}
	defer s.seats.free(bot)
	// The welcome does not wait for the tick, so that a slow server is not taken for an unreachable one.
	s.tell(ctx, func() {
		s.players[bot] = &player{conn: c.conn, heard: s.now()}
		s.core.Join(bot)
		if c.hello.Parts {
			c.conn.ExpectBursts(s.core.AllowParts(bot))
		}
	})
	defer s.tell(ctx, func() {
		s.core.Leave(bot)
		delete(s.players, bot)
	})
	if wire.WriteMessage(c.stream, wire.Welcome{}) != nil {
		return
	}
	for events := (credit{}); ; {
		var event world.Event
		if err := c.messages.Read(&event); err != nil {
			s.dropFor(c.conn, err)
			return
		}
		if !s.spend(&events, 1, s.now()) {
			s.drop(c.conn, "flooding")
			return
		}
		event.Player = bot
		s.tell(ctx, func() { s.core.Post(event) })
	}
}

// poll feeds the core what every player has sent.
func (s *Server) poll() {
	s.observers.begin(s.core.Opened())
	now := s.now()
	for bot, p := range s.players {
		if p.dropped {
			continue
		}
		if offence := s.drain(bot, p, now); offence != "" {
			p.dropped = true
			go s.drop(p.conn, offence)
		}
	}
}

func (s *Server) drain(bot int, p *player, now time.Duration) (offence string) {
	count := 0
	p.conn.Drain(func(payload []byte, arrived time.Time) {
		count++
		if len(payload) > wire.MaxDatagram {
			offence = "oversized"
		} else if offence == "" && s.core.Receive(bot, payload, arrived.Sub(s.epoch)) != nil {
			offence = "malformed"
		}
	})
	if count > 0 {
		p.heard = now
	}
	if !s.spend(&p.credit, count, now) {
		return "flooding"
	}
	if now-p.heard > silenceLimit {
		return "stalled"
	}
	return offence
}

// newlyUnsent counts the snapshots that the send queues have dropped since the last call.
func (s *Server) newlyUnsent() (count int) {
	for _, p := range s.players {
		total := p.conn.Superseded()
		count, p.unsent = count+total-p.unsent, total
	}
	return count
}
