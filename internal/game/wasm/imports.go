package wasm

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// Limits on what a world may make us keep.
const (
	maxNames      = 1000
	maxNameBytes  = 200
	maxImpurities = 100
)

const i32, f64 = api.ValueTypeI32, api.ValueTypeF64

// imports are what a module may import from "simulate". Each finds its arguments in the
// stack, and leaves its result there. A panic ends the call as a fault at the game's line.
var imports = []struct {
	name            string
	params, results []api.ValueType
	call            func(in *instance, stack []uint64)
}{
	{"is_server", nil, []api.ValueType{i32}, func(in *instance, stack []uint64) {
		if stack[0] = 0; in.context.Side == world.Server {
			stack[0] = 1
		}
	}},
	{"param", []api.ValueType{i32, f64}, []api.ValueType{f64}, func(in *instance, stack []uint64) {
		params := world.Context{Params: in.host.module.params}
		stack[0] = api.EncodeF64(params.Number(in.name(stack[0]), api.DecodeF64(stack[1])))
	}},
	{"keep", []api.ValueType{i32, i32}, []api.ValueType{i32}, func(in *instance, stack []uint64) {
		stack[0] = uint64(in.opened().Queries.Keep(in.name(stack[0]), max(0, int(api.DecodeI32(stack[1])))))
	}},
	{"count", []api.ValueType{i32, f64}, nil, func(in *instance, stack []uint64) { in.opened().Metrics.Count(in.metric(stack)) }},
	{"gauge", []api.ValueType{i32, f64}, nil, func(in *instance, stack []uint64) { in.opened().Metrics.Gauge(in.metric(stack)) }},
	{"add_row", []api.ValueType{i32, i32, i32, i32}, nil, (*instance).addRow},
	{"remove_row", []api.ValueType{i32}, nil, func(in *instance, stack []uint64) { in.opened().Rows.Remove(in.bodyAt(stack[0])) }},
	{"fail", []api.ValueType{i32}, nil, func(in *instance, stack []uint64) { panic(fmt.Sprintf("%.1000s", in.cString(uint32(stack[0])))) }},
}

func (m *module) provideImports(ctx context.Context) error {
	ours := m.runtime.NewHostModuleBuilder("simulate")
	for _, f := range imports {
		call := api.GoFunc(func(ctx context.Context, stack []uint64) { f.call(instanceOf(ctx), stack) })
		ours.NewFunctionBuilder().WithGoFunction(call, f.params, f.results).Export(f.name)
	}
	_, err := ours.Instantiate(ctx)

	wasi := m.runtime.NewHostModuleBuilder(wasi_snapshot_preview1.ModuleName)
	wasi_snapshot_preview1.NewFunctionExporter().ExportFunctions(wasi)
	// wazero's own gives no stack.
	exit := api.GoFunc(func(_ context.Context, stack []uint64) {
		panic(fmt.Sprintf("the world called exit(%d)", api.DecodeI32(stack[0])))
	})
	wasi.NewFunctionBuilder().WithGoFunction(exit, []api.ValueType{i32}, nil).Export("proc_exit")
	_, wasiErr := wasi.Instantiate(experimental.WithFunctionListenerFactory(ctx, experimental.FunctionListenerFactoryFunc(listenForImpurity)))
	return errors.Join(err, wasiErr)
}

var impureImports = map[string]string{"clock_time_get": "clock", "random_get": "random"}

func listenForImpurity(f api.FunctionDefinition) experimental.FunctionListener {
	kind := impureImports[f.Name()]
	if kind == "" {
		return nil
	}
	return experimental.FunctionListenerFunc(func(ctx context.Context, _ api.Module, _ api.FunctionDefinition, _ []uint64, stack experimental.StackIterator) {
		if in := instanceOf(ctx); in.audited {
			in.noteImpurity(engine.Impurity{Kind: kind, Call: f.Name()}, stack)
		}
	})
}

// noteImpurity finds the game's line, and the function of its library that it called there.
func (in *instance) noteImpurity(read engine.Impurity, stack experimental.StackIterator) {
	h, called := in.host, read.Call
	for read.Location == "" && stack.Next() {
		function := stack.Function()
		for _, f := range h.module.frames(function.Definition().Name(), int(function.SourceOffsetForPC(stack.ProgramCounter()))) {
			if f.isGames() {
				read.Call, read.Location = figure.Clean(strings.TrimLeft(called, "_")), figure.Clean(f.location())
				break
			}
			called = f.function
		}
	}
	if len(h.impurities) < maxImpurities && !slices.Contains(h.impurities, read) {
		h.impurities = append(h.impurities, read)
	}
}

// opened is the context of an instance that is a world, and not the probe.
func (in *instance) opened() *world.Context {
	if in.context.Queries == nil {
		panic("there is no world yet; call this function from a hook")
	}
	return &in.context
}

// name spares an allocation for each site and metric in each tick.
func (in *instance) name(address uint64) string {
	text, names := in.cString(uint32(address)), in.host.names
	if name, known := names[string(text)]; known {
		return name
	}
	if len(names) == maxNames || len(text) > maxNameBytes {
		panic(fmt.Sprintf("a world may use %d names of up to %d bytes, and %.60q is too much; keep ids out of names", maxNames, maxNameBytes, text))
	}
	names[string(text)] = figure.Clean(string(text))
	return names[string(text)]
}

func (in *instance) metric(stack []uint64) (name string, value float64) {
	if name, value = in.name(stack[0]), api.DecodeF64(stack[1]); math.IsNaN(value - value) {
		panic(fmt.Sprintf("the metric %q became %v", name, value))
	}
	return name, value
}

// addRow takes a maker, a collection, and an array of SimValue with its length.
func (in *instance) addRow(stack []uint64) {
	const valueSize = 16
	values := map[string]float64{}
	for value := range slices.Chunk(in.bytes(uint32(stack[2]), valueSize*int(min(uint32(stack[3]), layout.MaxFields))), valueSize) {
		values[in.name(uint64(binary.LittleEndian.Uint32(value)))] = math.Float64frombits(binary.LittleEndian.Uint64(value[8:]))
	}
	var by world.Body
	if uint32(stack[0]) != 0 {
		by = in.bodyAt(stack[0])
	}
	in.opened().Rows.Add(by, in.name(stack[1]), values)
}

func (in *instance) bodyAt(address uint64) *body {
	at := slices.IndexFunc(in.bodies, func(b *body) bool { return b.address == uint32(address) })
	if at < 0 {
		panic("that is not one of the world's bodies; pass what create_body returned")
	}
	return in.bodies[at]
}
