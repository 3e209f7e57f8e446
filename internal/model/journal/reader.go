package journal

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// ErrMalformed is a journal that breaks the format, or whose values do not give its state hash.
var ErrMalformed = errors.New("the steps are malformed")

// The most that a journal may hold at once.
const (
	maxRooms  = 1 << 16
	maxBodies = 1 << 18
	// maxIdleCalls may come between two steps: enough to make and place every body.
	maxIdleCalls = 8 * maxBodies
	// maxSharing steps may have one number: a step for each input of the longest queue.
	maxSharing = 4096
)

// Room is a room's world as the journal last saw it.
type Room struct {
	Number int
	// Resumed says that the world was running before the journal began.
	Resumed bool
	// Bodies are in creation order.
	Bodies   []*Body
	Settings world.Settings
	slots    map[uint64]*Body
	// lastStep is the number of its last step, and sharing how many steps have had that number.
	lastStep int64
	sharing  int
}

// Call is one thing that was done to a world. Its Room and Body already show it.
type Call struct {
	Kind Kind
	Room *Room
	Body *Body
	Step int64
	// Seconds is the time that an Update was given.
	Seconds float64
	// Hash is of the bodies that a Step left.
	Hash Hash
	// ByStep says that the last step asked for a Create or Remove, and not room code.
	ByStep bool
}

// Reader decodes a journal.
type Reader struct {
	schema  *layout.Schema
	rooms   map[int]*Room
	current int
	bodies  int
	// idle counts the calls since the last step.
	idle   int
	rest   []byte
	failed bool
}

// NewReader reads a journal that was written under a schema.
func NewReader(schema *layout.Schema) *Reader { return &Reader{schema: schema, rooms: map[int]*Room{}} }

// Read visits some whole calls, which follow those of the last Read. It stops at the first error.
func (r *Reader) Read(calls []byte, visit func(*Call) error) error {
	var call Call
	for r.rest = calls; len(r.rest) > 0 && !r.failed; {
		call = Call{Kind: Kind(r.take(1)[0]), Room: r.rooms[r.current], ByStep: call.Kind == byStep}
		if r.decode(&call); r.failed || call.Kind == enter || call.Kind == byStep {
			continue
		}
		if err := visit(&call); err != nil {
			return err
		}
	}
	if r.failed {
		return ErrMalformed
	}
	return nil
}

func (r *Reader) decode(c *Call) {
	opens := c.Kind == Open || c.Kind == Resume
	if r.idle++; !r.require(r.idle <= maxIdleCalls && (c.Kind == enter || opens == (c.Room == nil))) {
		return
	}
	switch c.Kind {
	case enter:
		r.current = int(r.number(math.MaxInt32))
	case Open, Resume:
		c.Room = &Room{Number: r.current, Resumed: c.Kind == Resume, slots: map[uint64]*Body{}}
		r.rooms[r.current] = c.Room
		r.require(len(r.rooms) <= maxRooms)
	case Close:
		r.bodies -= len(c.Room.Bodies)
		delete(r.rooms, r.current)
	case Create:
		r.create(c)
	case Remove, SetRow, Write, Began:
		r.change(c)
	case Configure:
		for _, number := range settingsNumbers(&c.Room.Settings) {
			*number = math.Float64frombits(r.fixed())
		}
		for i := range c.Room.Settings.Ignores {
			c.Room.Settings.Ignores[i] = uint32(r.number(math.MaxUint32))
		}
	case byStep:
	case reconfigure:
		c.Kind = Configure
	case Update:
		c.Seconds = math.Float64frombits(r.fixed())
	case Step:
		c.Step = int64(r.number(1 << 53))
		if c.Step > c.Room.lastStep {
			c.Room.lastStep, c.Room.sharing = c.Step, 0
		}
		c.Room.sharing, r.idle = c.Room.sharing+1, 0
		r.require(c.Step == c.Room.lastStep && c.Room.sharing <= maxSharing)
		for _, b := range c.Room.Bodies {
			r.values(b.Vector, b.trend)
			c.Hash.Add(b.Vector)
		}
		r.require(r.fixed() == uint64(c.Hash))
	case Failed:
		c.Step = int64(r.number(1 << 53))
	default:
		r.require(false)
	}
}

func (r *Reader) create(c *Call) {
	slot, collection := r.number(math.MaxInt32), r.schema.Collections[r.number(uint64(len(r.schema.Collections)-1))]
	c.Body = newBody(collection, string(r.take(int(r.number(maxID)))))
	r.values(c.Body.Row, nil)
	c.Body.Vector = collection.NewVector(c.Body.Row)
	r.bodies++
	r.require(c.Room.slots[slot] == nil && r.bodies <= maxBodies)
	c.Room.slots[slot], c.Room.Bodies = c.Body, append(c.Room.Bodies, c.Body)
}

func (r *Reader) change(c *Call) {
	slot := r.number(math.MaxInt32)
	if c.Body = c.Room.slots[slot]; !r.require(c.Body != nil) {
		return
	}
	switch b := c.Body; c.Kind {
	case Remove:
		at := slices.Index(c.Room.Bodies, b)
		c.Room.Bodies = slices.Delete(c.Room.Bodies, at, at+1)
		delete(c.Room.slots, slot)
		r.bodies--
	case SetRow:
		b.Collection.Sync(b.Vector, b.Row)
		r.values(b.Row, nil)
	default:
		r.values(b.Vector, nil)
	}
}

func (r *Reader) values(known []float64, trend []uint64) {
	var mask byte
	for i := range known {
		if i%8 == 0 {
			mask = r.take(1)[0]
		}
		var miss uint64
		if mask&(1<<(i%8)) != 0 {
			if miss = r.signed() << singleShift; miss == 0 {
				miss = r.signed()
			}
		}
		if trend != nil {
			trend[i] += miss
			miss = trend[i]
		}
		known[i] = math.Float64frombits(Bits(known[i]) + miss)
	}
}

// require fails the reader unless a condition holds. Every read then gives zero.
func (r *Reader) require(holds bool) bool {
	if !holds {
		r.rest, r.failed = nil, true
	}
	return holds
}

var zeros [8]byte

func (r *Reader) take(n int) (taken []byte) {
	if !r.require(n <= len(r.rest)) {
		return zeros[:]
	}
	taken, r.rest = r.rest[:n], r.rest[n:]
	return taken
}

func (r *Reader) fixed() uint64 { return binary.LittleEndian.Uint64(r.take(8)) }

func (r *Reader) number(most uint64) uint64 {
	value, n := binary.Uvarint(r.rest)
	if !r.require(n > 0 && value <= most) {
		return 0
	}
	r.rest = r.rest[n:]
	return value
}

func (r *Reader) signed() uint64 {
	zigzag := r.number(math.MaxUint64)
	return zigzag>>1 ^ -(zigzag & 1)
}
