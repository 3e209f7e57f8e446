package plain

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"simulate.example/simulate/world"
)

type body[Player any] struct {
	player Player
	id     string
	proxy  bool
	// intents are the row's, as the next step begins.
	intents []float64
}

// stepper keeps its bodies in order of id, so that the order in which a client met them changes nothing.
type stepper[Player, Input any] struct {
	game    *Game[Player, Input]
	plan    *plan
	context Context[Player]
}

func (s *stepper[Player, Input]) CreateBody(name, id string, record world.Record) world.Body {
	if name != collection {
		return s.createMade(name, id)
	}
	// What Spawn draws and no row carries then differs between a server and a client that met the row later, as in a real game.
	var source rand.PCG
	for _, letter := range id {
		source.Seed(source.Uint64(), uint64(letter))
	}
	for _, value := range record.Values {
		source.Seed(source.Uint64(), math.Float64bits(value))
	}
	b := &body[Player]{id: id, player: s.game.Spawn(rand.New(&source), world.Context{Params: s.context.Params})}
	at, _ := slices.BinarySearchFunc(s.context.bodies, id, func(other *body[Player], id string) int { return strings.Compare(other.id, id) })
	s.context.bodies = slices.Insert(s.context.bodies, at, b)
	return b
}

func (s *stepper[Player, Input]) RemoveBody(of world.Body) {
	if m, ok := of.(*made); ok {
		list := &s.context.made[m.kind]
		list.bodies = slices.DeleteFunc(list.bodies, func(other *made) bool { return other == m })
		return
	}
	s.context.bodies = slices.DeleteFunc(s.context.bodies, func(b *body[Player]) bool { return b == of })
}

// carried returns where a body's struct lies, and the fields of it that its row holds.
func (s *stepper[Player, Input]) carried(of world.Body) (unsafe.Pointer, []field) {
	if b, ok := of.(*body[Player]); ok {
		return unsafe.Pointer(&b.player), s.plan.fields
	}
	m := of.(*made)
	return reflect.ValueOf(m.object).UnsafePointer(), s.context.made[m.kind].plan.fields
}

func (s *stepper[Player, Input]) ReadPose(of world.Body, into *world.Pose) {
	*into = world.Pose{QW: 1}
	channels := channelsOf(into)
	player, fields := s.carried(of)
	for i := range fields {
		if f := &fields[i]; f.channel != noChannel {
			*channels[f.channel] = f.read(player)
		}
	}
}

func (s *stepper[Player, Input]) WritePose(of world.Body, pose world.Pose) {
	channels := channelsOf(&pose)
	player, fields := s.carried(of)
	for i := range fields {
		if f := &fields[i]; f.channel != noChannel {
			f.write(player, *channels[f.channel])
		}
	}
}

func (s *stepper[Player, Input]) ReadState(of world.Body, into world.Record) {
	player, fields := s.carried(of)
	for i := range fields {
		if f := &fields[i]; f.channel == noChannel {
			into.Values[i] = f.read(player)
		}
	}
}

func (s *stepper[Player, Input]) WriteState(of world.Body, state world.Record) {
	player, fields := s.carried(of)
	for i := range fields {
		if f := &fields[i]; f.channel == noChannel {
			f.write(player, state.Values[i])
		}
	}
}

func (s *stepper[Player, Input]) SetKinematic(of world.Body, kinematic bool) {
	if m, ok := of.(*made); ok {
		m.proxy = kinematic
	} else {
		of.(*body[Player]).proxy = kinematic
	}
}

func (s *stepper[Player, Input]) ApplyIntent(_ string, of world.Body, record world.Record) {
	if b, ok := of.(*body[Player]); ok {
		b.intents = append(b.intents[:0], record.Values[len(s.plan.fields):]...)
	}
}

func (s *stepper[Player, Input]) Step(dt float64) {
	for _, b := range s.context.bodies {
		if b.proxy {
			continue
		}
		var input Input
		for i, value := range b.intents {
			s.plan.inputs[i].write(unsafe.Pointer(&input), value)
		}
		s.context.stepping, s.context.acting, b.intents = b, b.id, b.intents[:0]
		s.game.Step(&b.player, input, dt, &s.context)
	}
	s.stepMade(dt)
	s.context.stepping, s.context.acting = nil, ""
}
