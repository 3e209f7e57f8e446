package wasm

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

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
	instances  map[*instance]bool
	impurities []engine.Impurity
	// names are those of query sites and metrics.
	names map[string]string

	// running is the instance that was called last. While it runs, looks is 1 more than the watchdog's looks at that call.
	running   atomic.Pointer[instance]
	looks     atomic.Int32
	stopWatch func()
}

func (m *module) newHost(schema *layout.Schema) *host {
	h := &host{module: m, schema: schema, instances: map[*instance]bool{}, names: map[string]string{}}
	h.Host = engine.Native(&world.Definition{New: h.newStepper}, schema, m.params)
	ctx, cancel := context.WithCancel(context.Background())
	var watching sync.WaitGroup
	watching.Go(func() { h.watch(ctx) })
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
	return inspect(h.Host.Open(options), options.Unnamed)
}

func (h *host) Impurities() []engine.Impurity {
	found := h.impurities
	h.impurities = nil
	return found
}

func (h *host) Close() error {
	h.stopWatch()
	for in := range h.instances {
		in.ReleaseInstance()
	}
	return h.Host.Close()
}

// A call has hung after so many looks. One into a world whose variables were set is given up sooner.
const patientLooks, hastyLooks = 20, 4

// watch stops a call that does not return. It counts looks and not time, so that a suspended process has not hung.
func (h *host) watch(ctx context.Context) {
	ticker := time.NewTicker(h.module.patience / patientLooks)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		looks := h.looks.Load()
		if in := h.running.Load(); looks > 0 && h.looks.CompareAndSwap(looks, looks+1) && (looks > patientLooks || looks > hastyLooks && in.tampered.Load()) {
			in.overdue.Store(true)
			(*in.stop.Load()).Set(1)
		}
	}
}
