package wasm

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/tetratelabs/wazero/api"

	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// stepper is the [world.Stepper] of an instance.
type stepper struct {
	*instance
	// world is what the open hook returned.
	world uint32
	// Arguments are passed in one buffer in the module's memory. It has room for numbers and an id, and
	// then a SimRecord for each collection, whose values are those numbers.
	numbers, id uint32
	records     []uint32
	// lastBlocks are those of the save that was last made or restored.
	lastBlocks []string
}

// body is what the create_body hook returned, and the SimRecord of its collection.
type body struct {
	address, record uint32
	// slot is known only in an inspected world.
	slot int
}

const numbersSize, idSize = 8 * layout.MaxFields, 1024

func (h *host) newStepper(context world.Context) world.Stepper {
	s := &stepper{instance: h.newInstance()}
	s.context, s.audited = context, h.opening.Audit
	s.begin()
	_, _, measured := s.layOut()
	if s.numbers = uint32(s.call(buffer, arguments{uint64(len(measured))})); s.numbers == 0 || s.numbers%8 != 0 {
		panic(&fault.Fault{Kind: fault.Crash, Message: fmt.Sprintf("sim_buffer returned %#x, and must return an address that is a multiple of 8", s.numbers)})
	}
	params, records, contents := s.layOut()
	copy(s.bytes(s.numbers, len(contents)), contents)
	s.id, s.records = s.numbers+numbersSize, records
	s.world = uint32(s.call(open, arguments{uint64(params)}))
	if h.module.has[proxyRange] {
		return cullingStepper{s}
	}
	return s
}

// layOut returns the contents of the buffer, and the addresses of the params and the records in it.
func (s *stepper) layOut() (params uint32, records []uint32, contents []byte) {
	contents = make([]byte, numbersSize+idSize)
	place := func(part []byte) uint32 {
		address := s.numbers + uint32(len(contents))
		contents = append(append(contents, part...), make([]byte, 4-len(part)%4)...) // a zero ends a text
		return address
	}
	words := func(values ...uint32) uint32 {
		part, _ := binary.Append(nil, binary.LittleEndian, values) // they have a fixed size
		return place(part)
	}
	for _, c := range s.host.schema.Collections {
		var names []uint32
		for _, field := range c.Fields {
			names = append(names, place([]byte(field.Name)))
		}
		records = append(records, words(place([]byte(c.Name)), uint32(len(names)), words(names...), s.numbers))
	}
	params = place(s.host.module.paramsJSON)
	return params, records, contents
}

func (s *stepper) put(numbers []float64) {
	into := s.bytes(s.numbers, 8*len(numbers))
	for _, number := range numbers {
		binary.LittleEndian.PutUint64(into, math.Float64bits(number))
		into = into[8:]
	}
}

func (s *stepper) get(numbers []float64) {
	from := s.bytes(s.numbers, 8*len(numbers))
	for i := range numbers {
		numbers[i] = math.Float64frombits(binary.LittleEndian.Uint64(from[8*i:]))
	}
	for i := 0; s.dead && i < len(numbers); i++ {
		numbers[i] = math.NaN()
	}
}

func (s *stepper) CreateBody(collection, id string, record world.Record) world.Body {
	if len(id) >= idSize {
		panic(&fault.Fault{Kind: fault.Crash, Message: fmt.Sprintf("the id %.40q has %d bytes, where a WebAssembly world takes %d", id, len(id), idSize-1)})
	}
	text := s.bytes(s.id, idSize)
	text[copy(text, id)] = 0
	s.put(record.Values)
	b := &body{record: s.records[s.host.schema.Find(collection).Index]}
	if b.address = uint32(s.call(createBody, arguments{uint64(s.world), uint64(s.id), uint64(b.record)})); b.address == 0 {
		return nil
	}
	s.bodies = append(s.bodies, b)
	return b
}

func (s *stepper) RemoveBody(b world.Body) {
	s.call(removeBody, arguments{uint64(s.world), uint64(b.(*body).address)})
	s.bodies = slices.DeleteFunc(s.bodies, func(other *body) bool { return other == b })
}

// restingPose is the bytes of a pose at rest at the origin.
var restingPose, _ = binary.Append(nil, binary.LittleEndian, world.Pose{QW: 1})

func (s *stepper) ReadPose(b world.Body, into *world.Pose) {
	var channels [layout.PoseChannels]float64
	copy(s.bytes(s.numbers, len(restingPose)), restingPose)
	s.call(readPose, arguments{uint64(s.world), uint64(b.(*body).address), uint64(s.numbers)})
	s.get(channels[:])
	layout.Vector(channels[:]).CopyPose(into)
}

func (s *stepper) WritePose(b world.Body, pose world.Pose) {
	var channels [layout.PoseChannels]float64
	layout.Vector(channels[:]).SetPose(&pose)
	s.put(channels[:])
	s.call(writePose, arguments{uint64(s.world), uint64(b.(*body).address), uint64(s.numbers)})
}

// pass calls a hook with a body and its row, if the game has that hook.
func (s *stepper) pass(which hook, b *body, record world.Record) (called bool) {
	if called = s.host.module.has[which]; called {
		s.put(record.Values)
		s.call(which, arguments{uint64(s.world), uint64(b.address), uint64(b.record)})
	}
	return called
}

func (s *stepper) ApplyIntent(_ string, b world.Body, record world.Record) {
	s.pass(applyIntent, b.(*body), record)
}

func (s *stepper) WriteState(b world.Body, state world.Record) { s.pass(writeState, b.(*body), state) }

func (s *stepper) ReadState(b world.Body, into world.Record) {
	if s.pass(readState, b.(*body), into) {
		s.get(into.Values)
	}
}

func (s *stepper) SetKinematic(b world.Body, _ bool) {
	s.call(setKinematic, arguments{uint64(s.world), uint64(b.(*body).address)})
}

func (s *stepper) Step(dt float64)   { s.call(step, arguments{uint64(s.world), api.EncodeF64(dt)}) }
func (s *stepper) Update(dt float64) { s.call(update, arguments{uint64(s.world), api.EncodeF64(dt)}) }

func (s *stepper) Configure(settings world.Settings) {
	_, _ = binary.Encode(s.bytes(s.numbers, numbersSize), binary.LittleEndian, settings) // they fit
	s.call(configureWorld, arguments{uint64(s.world), uint64(s.numbers)})
}

// cullingStepper is the stepper of a game that is a [world.ProxyCuller].
type cullingStepper struct{ *stepper }

func (s cullingStepper) ProxyRange() float64 {
	return api.DecodeF64(s.call(proxyRange, arguments{uint64(s.world)}))
}
