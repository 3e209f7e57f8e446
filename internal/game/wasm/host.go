package wasm

import (
	"context"
	"sync"

	"github.com/tetratelabs/wazero/api"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// host is the engine's own host, with an instance for each stepper.
type host struct {
	engine.Host
	module *module
	schema *layout.Schema
	// opening is for the world that Open is building.
	opening    engine.Options
	impurities []engine.Impurity
	// names are those of query sites and metrics.
	names map[string]string

	// spare is the memory of an instance that has closed, since trials open worlds one after another.
	spare []byte

	// instantiated has each open api.Module, for Close. That may come while cancelled work is still running.
	instantiated sync.Map

	watchdog  watchdog
	stopWatch func()
}

func (m *module) newHost(schema *layout.Schema) *host {
	h := &host{module: m, schema: schema, names: map[string]string{}}
	h.Host = engine.Native(&world.Definition{New: h.newStepper}, schema, m.params)
	ctx, cancel := context.WithCancel(context.Background())
	var watching sync.WaitGroup
	watching.Go(func() { h.watchdog.watch(ctx, m.patience) })
	h.stopWatch = func() {
		cancel()
		watching.Wait()
	}
	return h
}

func (h *host) Open(options engine.Options) engine.World {
	h.opening = options
	if !options.Inspect {
		return h.Host.Open(options)
	}
	options.Inspect, options.EveryProxy = false, true
	return inspect(h.Host.Open(options))
}

func (h *host) Impurities() []engine.Impurity {
	found := h.impurities
	h.impurities = nil
	return found
}

// drop lets wazero forget an instance.
func (h *host) drop(module api.Module) {
	h.instantiated.Delete(module)
	_ = module.Close(context.Background()) // it has only files that were read
}

func (h *host) Close() error {
	h.stopWatch()
	for module := range h.instantiated.Range {
		h.drop(module.(api.Module))
	}
	return h.Host.Close()
}
