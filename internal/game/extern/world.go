package extern

import (
	"slices"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/game/extern/frame"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/world"
)

// remoteWorld is the [engine.World]: each call is one message.
type remoteWorld struct {
	host   *host
	id     int
	tally  *measure.Tally
	closed bool
}

func (h *host) Open(options engine.Options) engine.World {
	kind := frame.Open
	if options.Inspect && h.inspects {
		kind = frame.OpenInspected
	}
	request := h.begin(kind)
	w := &remoteWorld{host: h, id: len(h.worlds), tally: options.Tally}
	if last := len(h.free) - 1; last >= 0 {
		w.id, h.free = h.free[last], h.free[:last]
	} else {
		h.worlds = append(h.worlds, nil)
	}
	h.worlds[w.id] = w
	request.U32(w.id).U32(options.QueryCap).Bool(options.Side == world.Server).Bool(options.Tally != nil).Bool(options.Audit)
	if kind == frame.OpenInspected {
		return inspectedWorld{w}
	}
	return w
}

func (w *remoteWorld) begin(kind frame.Kind) *frame.Writer { return w.host.begin(kind).U32(w.id) }

func (w *remoteWorld) Create(slot int, collection *layout.Collection, id string, row []float64) {
	vector := slices.Grow(w.host.scratch[:0], collection.Width())[:collection.Width()]
	collection.Reset(row, vector)
	w.begin(frame.Create).U32(slot).U32(collection.Index).Text(id).F64(row...).F64(vector...)
	w.host.scratch = vector
}

func (w *remoteWorld) Remove(slot int) { w.begin(frame.Remove).U32(slot) }

func (w *remoteWorld) SetRow(slot int, row []float64) { w.begin(frame.SetRow).U32(slot).F64(row...) }

func (w *remoteWorld) Write(slot int, vector layout.Vector) {
	w.begin(frame.Write).U32(slot).F64(vector...)
}

func (w *remoteWorld) Pin(slot int, pin *layout.Pin) {
	w.begin(frame.Pin).U32(slot).F64(pin.Vector...).
		F64(pin.Drift.X, pin.Drift.Y, pin.Drift.Z, float64(pin.From), float64(pin.Span))
}

func (w *remoteWorld) Configure(settings *world.Settings) {
	request := w.begin(frame.Configure).F64(settings.Gravity.X, settings.Gravity.Y, settings.Gravity.Z, settings.SleepSpeed)
	for _, mask := range settings.Ignores {
		request.U32(int(mask))
	}
}

func (w *remoteWorld) Update(dt float64) { w.begin(frame.Update).F64(dt) }

func (w *remoteWorld) Step(step int64, dt float64) {
	w.host.stepped.Store(true)
	w.begin(frame.Step).F64(float64(step), dt)
}

func (w *remoteWorld) Read(slot int, into layout.Vector) {
	w.begin(frame.Read).U32(slot)
	w.host.await(awaited{vector: into})
}

// Stepper and Body are nil: the game's objects are in the other process, as is its room code.
func (w *remoteWorld) Stepper() world.Stepper { return nil }
func (w *remoteWorld) Body(int) world.Body    { return nil }

func (w *remoteWorld) Close() {
	if !w.closed {
		w.closed = true
		w.begin(frame.Close)
		w.host.closing = append(w.host.closing, w.id)
	}
}
