package luagame

import (
	"math/rand/v2"
	"slices"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// host is the engine's own, with a VM for each world.
type host struct {
	engine.Host
	plan *plan
	// opening is for the world that Open is building.
	opening    engine.Options
	impurities []engine.Impurity
}

func newHost(p *plan, schema *layout.Schema) *host {
	h := &host{plan: p}
	h.Host = engine.Native(&world.Definition{New: h.newStepper}, schema, nil)
	return h
}

func (h *host) Open(options engine.Options) engine.World {
	if h.opening = options; !options.Inspect {
		return h.Host.Open(options)
	}
	options.Inspect = false
	return &inspected{World: h.Host.Open(options), host: h, bodies: map[int]*body{}}
}

func (h *host) newStepper(context world.Context) world.Stepper {
	s := &stepper{module: h.plan.open(context.Side), watchful: h.plan.whole && context.Side == world.Server && !h.opening.Inspect}
	// No client can repeat the server's draws. Seeded alike, two builds would hide that from the check.
	if h.opening.Audit {
		s.stepRandom = func() float64 {
			if read := (engine.Impurity{Kind: "random", Call: "math.random", Location: s.vm.Location()}); !slices.Contains(h.impurities, read) {
				h.impurities = append(h.impurities, read)
			}
			return rand.Float64()
		}
	}
	return s
}

func (h *host) Impurities() []engine.Impurity {
	found := h.impurities
	h.impurities = nil
	return found
}
