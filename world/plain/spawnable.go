package plain

import (
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"simulate.example/simulate/world"
)

// Spawnable is one kind of object that steps make with [Add] and take away with
// [Remove], such as a bullet. Its struct is carried as a player's is. Both sides
// make it from its row, so what is not carried starts at zero.
type Spawnable[Player, Object any] struct {
	// Name is that of its collection.
	Name string
	// Step advances one object by dt seconds, after all the players.
	Step func(object *Object, dt float64, context *Context[Player])
	// Predicted lets a bot predict other players' objects too. It always predicts its own.
	Predicted bool
	// These are as in [Game].
	Types              map[string]world.Type
	Position, Velocity string
}

// Kind is a [Spawnable] of any object.
type Kind[Player any] interface {
	describe() (*plan, world.Collection, error)
	newObject() any
	step(object any, dt float64, context *Context[Player])
}

func (k Spawnable[Player, Object]) describe() (*plan, world.Collection, error) {
	asPlayer := Game[Object, struct{}]{
		Types: k.Types, Position: k.Position, Velocity: k.Velocity,
	}
	if k.Step == nil {
		return nil, world.Collection{Name: k.Name}, errors.New("it needs a Step")
	}
	p, err := asPlayer.plan()
	if err != nil {
		return nil, world.Collection{Name: k.Name}, err
	}
	c := p.collection()
	c.Name, c.Owned, c.Spawnable, c.Predicted = k.Name, false, true, k.Predicted
	return p, c, nil
}

func (Spawnable[Player, Object]) newObject() any { return new(Object) }

func (k Spawnable[Player, Object]) step(object any, dt float64, context *Context[Player]) {
	k.Step(object.(*Object), dt, context)
}

// made is the body of a spawnable object.
type made struct {
	// object is a pointer to its struct.
	object any
	kind   int
	id     string
	proxy  bool
}

type madeList struct {
	collection string
	plan       *plan
	bodies     []*made
}

func (c *Context[Player]) list(name string) *madeList {
	at := slices.IndexFunc(c.made, func(list madeList) bool { return list.collection == name })
	if at < 0 {
		panic(fmt.Sprintf("the game has no Spawnable named %q", name))
	}
	return &c.made[at]
}

// Maker is the player who is stepping, or who made the object that is. It is nil if this side lacks that player.
func (c *Context[Player]) Maker() *Player {
	for _, b := range c.bodies {
		if b.id == c.acting {
			return &b.player
		}
	}
	return nil
}

// Add makes an object as the step ends. A bot predicts those that its own player makes, and those that they make.
func Add[Player, Object any](context *Context[Player], collection string, object Object) {
	list := context.list(collection)
	if _, fits := list.plan.of.(*Object); !fits {
		panic(fmt.Sprintf("%s holds a %v, and Add was given a %T", collection, reflect.TypeOf(list.plan.of).Elem(), object))
	}
	values := make(map[string]float64, len(list.plan.fields))
	for i := range list.plan.fields {
		f := &list.plan.fields[i]
		values[f.name] = f.read(unsafe.Pointer(&object))
	}
	context.Rows.Add(context.stepping, collection, values)
}

// Remove takes an object away as the step ends. It is the one that a Step got, or one from [All].
func Remove[Player, Object any](context *Context[Player], object *Object) {
	if m, ok := context.stepping.(*made); ok && m.object == any(object) {
		context.Rows.Remove(m)
		return
	}
	for _, list := range context.made {
		if at := slices.IndexFunc(list.bodies, func(m *made) bool { return m.object == any(object) }); at >= 0 {
			context.Rows.Remove(list.bodies[at])
			return
		}
	}
	panic(fmt.Sprintf("Remove was given a %T that is not one of the game's spawnable objects", object))
}

// All gives the objects of a spawnable collection as this side knows them, in order of id.
func All[Object, Player any](context *Context[Player], collection string) iter.Seq[*Object] {
	return func(yield func(*Object) bool) {
		for _, m := range context.list(collection).bodies {
			if !yield(m.object.(*Object)) {
				return
			}
		}
	}
}

func (s *stepper[Player, Input]) createMade(name, id string) world.Body {
	for kind := range s.context.made {
		if list := &s.context.made[kind]; list.collection == name {
			m := &made{object: s.game.Spawnable[kind].newObject(), kind: kind, id: id}
			at, _ := slices.BinarySearchFunc(list.bodies, id, func(other *made, id string) int { return strings.Compare(other.id, id) })
			list.bodies = slices.Insert(list.bodies, at, m)
			return m
		}
	}
	return nil
}

func (s *stepper[Player, Input]) stepMade(dt float64) {
	for kind, list := range s.context.made {
		for _, m := range list.bodies {
			if !m.proxy {
				s.context.stepping, s.context.acting = m, m.id[:max(strings.IndexByte(m.id, '@'), 0)]
				s.game.Spawnable[kind].step(m.object, dt, &s.context)
			}
		}
	}
}
