package listener

import (
	"sync"
	"time"

	"simulate.example/simulate/internal/net/wire"
)

// seats are the bot numbers in use, and the wait for a sharded run to fill them.
type seats struct {
	mutex sync.Mutex
	taken map[int]*seat

	// One gathering is shared by the observers that wait for it.
	waiting, wanted int
	deadline        time.Duration
	outcome         *wire.Gathering
}

type seat struct {
	*client
	freed chan struct{}
}

// seatPatience is how long a bot waits for one of the last run to get up.
const seatPatience = 2 * time.Second

// take seats a bot, and reports false if its number stays in use.
func (s *seats) take(c *client) bool {
	for timeout := time.After(seatPatience); ; {
		held := s.tryTake(c)
		if held == nil {
			return true
		}
		select {
		case <-held.freed:
		case <-timeout:
			return false
		}
	}
}

func (s *seats) tryTake(c *client) (held *seat) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.taken == nil {
		s.taken = map[int]*seat{}
	}
	if held = s.taken[c.hello.Bot]; held == nil {
		s.taken[c.hello.Bot] = &seat{c, make(chan struct{})}
	}
	return held
}

func (s *seats) free(bot int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	close(s.taken[bot].freed)
	delete(s.taken, bot)
}

// clear ends the bots of a session. Their own goodbyes may have been lost on an impaired link.
func (s *seats) clear(session string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, seat := range s.taken {
		if session != "" && seat.hello.Session == session {
			go seat.conn.Close("its run is over")
		}
	}
}

// gather starts the wait for so many bots, or joins the one that is on, until leave is called.
func (s *seats) gather(bots int, deadline time.Duration) (leave func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.waiting++; s.waiting == 1 {
		s.wanted, s.deadline, s.outcome = bots, deadline, nil
	}
	return func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.waiting--
	}
}

// gathered returns how the wait ended, or nil while it goes on.
func (s *seats) gathered(now time.Duration) *wire.Gathering {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.outcome == nil && (len(s.taken) >= s.wanted || now >= s.deadline) {
		s.outcome = &wire.Gathering{At: now, Bots: len(s.taken)}
	}
	return s.outcome
}
