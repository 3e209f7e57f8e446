package luagame

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"simulate.example/simulate/internal/game/luavm"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// stepper is a module as a [world.Stepper].
type stepper struct {
	*module
	// watchful says that it looks for fields that the rehearsal did not show.
	watchful bool
}

func (s *stepper) CreateBody(name, id string, record world.Record) world.Body {
	if name != collection {
		return nil
	}
	// What spawn draws and no row carries then differs between a server and a client that met the row later, as in a real game.
	seed := uint64(hash(id))
	for _, value := range record.Values {
		seed = rand.NewPCG(seed, math.Float64bits(value)).Uint64()
	}
	b := &body{id: id, player: s.newPlayer(rand.New(rand.NewPCG(seed, 0))), written: map[*node]*lua.LTable{}}
	at, _ := slices.BinarySearchFunc(s.bodies, id, func(other *body, id string) int { return strings.Compare(other.id, id) })
	s.bodies = slices.Insert(s.bodies, at, b)
	return b
}

func (s *stepper) RemoveBody(of world.Body) {
	s.bodies = slices.DeleteFunc(s.bodies, func(b *body) bool { return b == of })
}

func (s *stepper) ReadPose(of world.Body, into *world.Pose) {
	player, channels := of.(*body).player, [layout.PoseChannels]float64{layout.QW: 1}
	for _, f := range s.fields {
		if f.channel != noChannel {
			channels[f.channel] = f.read(s.module, player)
		}
	}
	layout.Vector(channels[:]).CopyPose(into)
	if s.watchful {
		s.requireKnown(s.known, player, nil)
	}
}

// requireKnown ends the world at a new field, which would otherwise pass for one that the game does not sync.
func (s *stepper) requireKnown(known *node, table *lua.LTable, path []*node) {
	for key, value := range luavm.Pairs(table) {
		child := known.byKey[key]
		if child == nil {
			var name string
			for _, n := range path {
				name += n.key.String() + "."
			}
			s.fail(s.step, "the player gained %.100s, which its first steps did not show; give it a first value in spawn, or list what your netcode sends in `synced`", name+key.String())
		} else if inner, ok := value.(*lua.LTable); ok && child.kinds == tableKind && !child.irregular {
			s.requireKnown(child, inner, append(path, child))
		}
	}
}

func (s *stepper) WritePose(of world.Body, pose world.Pose) {
	var channels [layout.PoseChannels]float64
	layout.Vector(channels[:]).SetPose(&pose)
	for _, f := range s.fields {
		if f.channel != noChannel {
			f.restore(s.module, of.(*body), channels[f.channel])
		}
	}
}

func (s *stepper) ReadState(of world.Body, into world.Record) {
	for i, f := range s.fields {
		if f.channel == noChannel {
			into.Values[i] = f.read(s.module, of.(*body).player)
		}
	}
}

func (s *stepper) WriteState(of world.Body, state world.Record) {
	for i, f := range s.fields {
		if f.channel == noChannel {
			f.restore(s.module, of.(*body), state.Values[i])
		}
	}
}

func (s *stepper) SetKinematic(of world.Body, kinematic bool) { of.(*body).proxy = kinematic }

func (s *stepper) ApplyIntent(_ string, of world.Body, record world.Record) {
	b := of.(*body)
	b.intents = append(b.intents[:0], record.Values[len(s.fields):]...)
}
