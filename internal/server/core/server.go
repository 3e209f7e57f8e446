// Package core is the authoritative end of a run: the tick and its stages,
// input buffers, and snapshots, over any number of rooms.
//
// It has no clock, socket or goroutine.
package core

import (
	"fmt"
	"slices"
	"time"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/journal"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/net/wire"
	"simulate.example/simulate/internal/server/room"
	"simulate.example/simulate/world"
)

// Config is what a server runs on.
type Config struct {
	Game  *game.Game
	Host  engine.Host
	Clock measure.Clock
	// FirstStep is the step counter at the clock's epoch.
	FirstStep int64
	// Poll, if set, opens each tick: it calls Receive with what has arrived.
	Poll func()
	// Send hands a snapshot to the network. It must not block or keep the bytes.
	Send func(player int, payload []byte)
}

// Server runs rooms at a fixed rate.
type Server struct {
	config   Config
	schedule schedule
	rooms    []*hostedRoom // in the order they opened
	clients  map[int]*client
	joining  []*client
	journal  *journal.Writer

	stall     time.Duration
	waking    bool
	reloading bool
	ticks     int64
	lastStart time.Duration
	account   measure.Tick
	mark      time.Duration // when the last stage ended

	input  wire.Input
	packer packer
}

// hostedRoom is a room with what the server keeps for its players.
type hostedRoom struct {
	*room.Room
	number  int
	clients []*client
	replica replica
	truth   truthRing
}

// New returns a server with no rooms. Each opens when its first player joins.
func New(config Config) (*Server, error) {
	size := wire.MaxHeader
	if config.Game.Scenario.Server.Acknowledges() {
		size += wire.MaxAcknowledgement
	}
	for _, collection := range config.Game.Layout.Owned {
		size += wire.Size(collection.Fields) + 32
	}
	if size > wire.MaxDatagram {
		return nil, fmt.Errorf("a bot's own rows take %d bytes and a snapshot holds %d; use fewer or smaller fields", size, wire.MaxDatagram)
	}
	if budget := config.Game.Scenario.Server.SnapshotBytes; budget > 0 && size > budget {
		return nil, fmt.Errorf("a bot's own rows take %d bytes and server.snapshot_bytes is %d; raise it", size, budget)
	}
	return &Server{config: config, schedule: newSchedule(config), clients: map[int]*client{}}, nil
}

// Join admits a player at the next tick. It reports false if the number is taken.
func (s *Server) Join(player int) bool {
	if s.clients[player] != nil {
		return false
	}
	c := newClient(player, s.config.Game)
	s.clients[player] = c
	s.joining = append(s.joining, c)
	return true
}

// Leave removes a player. A room closes with its last player.
func (s *Server) Leave(player int) {
	c := s.clients[player]
	if c == nil {
		return
	}
	delete(s.clients, player)
	isLeaver := func(other *client) bool { return other == c }
	s.joining = slices.DeleteFunc(s.joining, isLeaver)
	r := c.room
	if r == nil {
		return
	}
	r.Leave(player)
	if r.clients = slices.DeleteFunc(r.clients, isLeaver); len(r.clients) == 0 {
		r.Close()
		s.rooms = slices.DeleteFunc(s.rooms, func(other *hostedRoom) bool { return other == r })
	}
}

// Receive takes one of a player's datagrams, and fails if it is malformed.
func (s *Server) Receive(player int, payload []byte, arrived time.Duration) error {
	c := s.clients[player]
	if c == nil {
		return nil
	}
	if err := s.input.Decode(payload, s.config.Game.Layout.Input); err != nil {
		return err
	}
	c.receive(&s.input, s.schedule.step, arrived)
	return nil
}

// Post queues a player's event for the next tick.
func (s *Server) Post(event world.Event) {
	if c := s.clients[event.Player]; c != nil && c.room != nil {
		c.room.Post(event)
	}
}

// Stall makes the next tick take at least this long.
func (s *Server) Stall(length time.Duration) { s.stall += length }

// Wake makes the next tick rebuild every room's world from its rows.
func (s *Server) Wake() { s.waking = true }

// Reload makes the next tick load every room's scripts afresh, and revive what was disabled.
func (s *Server) Reload() { s.reloading = true }

// Deadline is when the next tick is due.
func (s *Server) Deadline() time.Duration { return s.schedule.deadline() }

// Close closes every room.
func (s *Server) Close() {
	for _, r := range s.rooms {
		r.Close()
	}
	s.rooms = nil
}

// admit puts the players who arrived since the last tick into their rooms.
func (s *Server) admit() error {
	for _, c := range s.joining {
		r, err := s.roomFor(c.player)
		if err != nil {
			return err
		}
		c.room, r.clients = r, append(r.clients, c)
		r.Join(c.player)
	}
	s.joining = s.joining[:0]
	return nil
}

func (s *Server) roomFor(player int) (*hostedRoom, error) {
	number := 0
	if size := s.config.Game.Scenario.Server.RoomSize; size > 0 {
		number = player / size
	}
	if i := slices.IndexFunc(s.rooms, func(r *hostedRoom) bool { return r.number == number }); i >= 0 {
		return s.rooms[i], nil
	}
	opened, err := room.New(room.Config{
		Game: s.config.Game, Host: s.config.Host, Number: number, Step: s.schedule.step, Clock: s.config.Clock,
		Journal: s.journal.Room(number),
	})
	if err != nil {
		return nil, err
	}
	r := &hostedRoom{Room: opened, number: number, truth: truthRing{steps: make([]truthStep, truthLength(&s.config.Game.Scenario.Server))}}
	s.rooms = append(s.rooms, r)
	return r, nil
}
