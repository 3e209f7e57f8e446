package engine

import (
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"simulate.example/simulate/internal/base/pool"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/world"
)

// Native returns a host that runs a Go world in this process.
func Native(definition *world.Definition, schema *layout.Schema, params map[string]any) Host {
	return &nativeHost{definition: definition, schema: schema, params: params}
}

type nativeHost struct {
	definition *world.Definition
	schema     *layout.Schema
	params     map[string]any
	checked    bool // the first stepper stands for the rest
	fault      error
	stepped    atomic.Bool
}

func (h *nativeHost) Collect() error         { return h.fault }
func (h *nativeHost) Impurities() []Impurity { return nil }
func (h *nativeHost) Stepped() bool          { return h.stepped.Swap(false) }
func (h *nativeHost) PID() int               { return 0 }
func (h *nativeHost) Close() error           { return nil }

// catch is deferred around every call into the game.
func (h *nativeHost) catch() {
	if value := recover(); value != nil && h.fault == nil {
		h.fault = Panicked(value)
	}
}

func (h *nativeHost) Script(name string, random *rand.Rand) (started Script) {
	script := &nativeScript{host: h, random: random}
	started = script
	defer h.catch()
	script.behavior = h.definition.Behaviors[name]()
	return started
}

func (h *nativeHost) Open(options Options) (opened World) {
	w := &nativeWorld{host: h, audit: options.Audit, pose: world.Pose{QW: 1}}
	opened = w
	if w.spawns.world = w; h.schema.Spawns {
		w.spawns.slots = map[world.Body]int{}
	}
	if h.definition.New == nil {
		return opened
	}
	defer h.catch()
	meter := measure.Meter{Cap: options.QueryCap, Tally: options.Tally}
	w.stepper = h.definition.New(world.Context{Side: options.Side, Params: h.params, Queries: meter, Metrics: meter, Rows: &w.spawns})
	w.intents, _ = w.stepper.(world.IntentApplier)
	w.state, _ = w.stepper.(world.StateKeeper)
	if !h.checked && h.fault == nil {
		h.checked, h.fault = true, checkStepper(w.stepper)
	}
	if options.Inspect {
		return &inspectedWorld{w, map[int]string{}}
	}
	if culler, ok := w.stepper.(world.ProxyCuller); ok && options.Side == world.Client && !options.Audit && !options.EveryProxy {
		reach := culler.ProxyRange()
		return &culledWorld{nativeWorld: w, rangeSquared: reach * reach}
	}
	return opened
}

type nativeWorld struct {
	host    *nativeHost
	audit   bool
	stepper world.Stepper
	intents world.IntentApplier
	state   world.StateKeeper
	slots   []*nativeBody
	order   []*nativeBody // by creation
	bodies  pool.Pool[nativeBody]
	rows    pool.Pool[float64] // kept apart, since a proxy's is never read
	pose    world.Pose         // reused between bodies, as the contract warns
	spawns  nativeRows
	made    int // counts the bodies ever created
	saves   []nativeSave
}

// nativeBody has what a proxy needs in every step first, so that it takes few cache lines.
type nativeBody struct {
	body             world.Body
	pinned, stateful bool
	span             int64
	// pose is a proxy's, or all there is of a row with no body.
	pose       world.Pose
	collection *layout.Collection
	stateRow   []float64 // what the state hooks see
	// pinState is the state as it was pinned, which no write or read may change.
	pinState []float64
	drift    world.Vec3
	from     int64
	row      []float64
	number   int // its place among the bodies ever created
}

func (w *nativeWorld) Warm() { w.bodies.Warm() }

// live returns the body in a slot, or nil once the host has failed.
func (w *nativeWorld) live(slot int) *nativeBody {
	if w.host.fault != nil {
		return nil
	}
	return w.slots[slot]
}

func (w *nativeWorld) Create(slot int, collection *layout.Collection, id string, row []float64) {
	b := w.bodies.Get()
	w.made++
	*b = nativeBody{
		number: w.made, collection: collection, stateful: len(collection.StateFields) > 0,
		row: w.rows.Copy(b.row, row), stateRow: b.stateRow, pinState: b.pinState,
	}
	if b.stateful {
		b.stateRow, b.pinState = w.bodies.Copy(b.stateRow, row), w.bodies.Floats(b.pinState, len(collection.StateFields))
	}
	var start [layout.PoseChannels + layout.MaxFields]float64
	b.pose = collection.Reset(row, start[:collection.Width()]).Pose()
	for len(w.slots) <= slot {
		w.slots = append(w.slots, nil)
	}
	w.slots[slot] = b
	if w.stepper == nil || w.host.fault != nil {
		return
	}
	defer w.host.catch()
	if b.body = w.stepper.CreateBody(collection.Name, id, collection.Record(b.row)); b.body != nil {
		if w.order = append(w.order, b); w.spawns.slots != nil {
			w.spawns.slots[b.body] = slot
		}
		w.write(b, &b.pose)
	}
}

func (w *nativeWorld) Remove(slot int) {
	b := w.live(slot)
	w.slots[slot] = nil
	if b == nil {
		return
	}
	if w.bodies.Put(b); b.body == nil {
		return
	}
	defer w.host.catch()
	at := slices.Index(w.order, b)
	w.order = slices.Delete(w.order, at, at+1)
	if w.spawns.slots != nil {
		delete(w.spawns.slots, b.body)
	}
	w.stepper.RemoveBody(b.body)
}

func (w *nativeWorld) SetRow(slot int, row []float64) {
	if b := w.live(slot); b != nil {
		copy(b.row, row)
	}
}

func (w *nativeWorld) Write(slot int, vector layout.Vector) {
	b := w.live(slot)
	if b == nil {
		return
	}
	if b.keepState(vector[layout.PoseChannels:]); b.body == nil {
		vector.CopyPose(&b.pose)
		return
	}
	defer w.host.catch()
	pose := vector.Pose()
	w.write(b, &pose)
}

func (b *nativeBody) keepState(state []float64) {
	for i, field := range b.collection.StateFields {
		b.stateRow[field] = state[i]
	}
}

func (w *nativeWorld) write(b *nativeBody, pose *world.Pose) {
	w.stepper.WritePose(b.body, *pose)
	if b.stateful && w.state != nil {
		w.state.WriteState(b.body, b.collection.Record(b.stateRow))
	}
}

func (w *nativeWorld) Pin(slot int, pin *layout.Pin) {
	b := w.live(slot)
	if b == nil {
		return
	}
	pin.Vector.CopyPose(&b.pose)
	if b.stateful {
		copy(b.pinState, pin.Vector[layout.PoseChannels:])
		b.keepState(b.pinState)
	}
	b.drift, b.from, b.span = pin.Drift, pin.From, pin.Span
	if b.pinned {
		return
	}
	b.pinned = true
	if setter, ok := w.stepper.(world.KinematicSetter); ok && b.body != nil {
		defer w.host.catch()
		setter.SetKinematic(b.body, true)
	}
}

func (w *nativeWorld) Configure(settings *world.Settings) {
	if configurer, ok := w.stepper.(world.Configurer); ok && w.host.fault == nil {
		defer w.host.catch()
		configurer.Configure(*settings)
	}
}

func (w *nativeWorld) Update(dt float64) {
	if updater, ok := w.stepper.(world.Updater); ok && w.host.fault == nil {
		defer w.host.catch()
		updater.Update(dt)
	}
}

func (w *nativeWorld) Step(step int64, dt float64) {
	if w.stepper == nil || w.host.fault != nil {
		return
	}
	defer w.host.catch()
	w.host.stepped.Store(true)
	w.spawns.asked.Reset()
	w.spawns.stepping = true
	for _, b := range w.order {
		if b.pinned && b.stateful {
			b.keepState(b.pinState)
		}
		switch {
		case b.pinned && b.span == 0:
			w.write(b, &b.pose)
		case b.pinned:
			pose := b.pose
			layout.Drift(&pose, b.drift, min(step-b.from, b.span))
			w.write(b, &pose)
		case w.intents != nil:
			w.intents.ApplyIntent(b.collection.Name, b.body, b.collection.Record(b.row))
		}
	}
	if updater, ok := w.stepper.(world.PhysicsUpdater); ok {
		updater.PhysicsUpdate(dt)
	}
	w.stepper.Step(dt)
	w.spawns.stepping = false
}

var unfilledPose = layout.Vector(slices.Repeat([]float64{Unfilled}, layout.PoseChannels)).Pose()

func (w *nativeWorld) Read(slot int, into layout.Vector) {
	b := w.live(slot)
	if b == nil {
		return
	}
	if b.body == nil {
		into.SetPose(&b.pose)
	} else {
		w.read(b, into)
	}
	for i, field := range b.collection.StateFields {
		into[layout.PoseChannels+i] = b.stateRow[field]
	}
}

func (w *nativeWorld) read(b *nativeBody, into layout.Vector) {
	defer w.host.catch()
	if w.audit {
		w.pose = unfilledPose
	}
	w.stepper.ReadPose(b.body, &w.pose)
	into.SetPose(&w.pose)
	if b.stateful && w.state != nil {
		for _, field := range b.collection.StateFields {
			b.stateRow[field] = b.collection.Codecs[field].Round(b.stateRow[field])
		}
		w.state.ReadState(b.body, b.collection.Record(b.stateRow))
	}
}

func (w *nativeWorld) Stepper() world.Stepper   { return w.stepper }
func (w *nativeWorld) Body(slot int) world.Body { return w.slots[slot].body }

// Releaser is a stepper of our own that holds more than Go collects.
type Releaser interface{ ReleaseInstance() }

func (w *nativeWorld) Close() {
	if releaser, ok := w.stepper.(Releaser); ok {
		releaser.ReleaseInstance()
	}
}
