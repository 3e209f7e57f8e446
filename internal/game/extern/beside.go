package extern

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// HasModules reports whether a scenario's world, room or behaviours need Node.
func HasModules(scenario *scenarios.Scenario) bool {
	return scenario.World.Module != "" || scenario.Room != "" || slices.ContainsFunc(scripts(scenario), scenarios.IsModule)
}

// Beside gives a world that is not a module the scenario's room and behaviour modules. They
// run in Node, and reach the world through its rows, so the world may be of any kind.
func Beside(ctx context.Context, scenario *scenarios.Scenario, source game.Source) (game.Source, error) {
	if scenario.World.Module != "" || !HasModules(scenario) {
		return source, nil
	}
	if scenario.Room != "" && source.NewRules != nil {
		return source, fmt.Errorf("%s: %s has rules of its own; remove this key", scenario.Where("room"), source.Name)
	}
	p, err := prepareModule(ctx, scenario)
	if err != nil {
		return source, err
	}
	modules, err := p.load(ctx, scenario)
	if err != nil {
		return source, err
	}
	if source.Build != "" {
		hash := sha256.Sum256([]byte(source.Build + modules.Build))
		source.Build = fmt.Sprintf("%x", hash[:8])
	}
	source.Notes, source.Room = slices.Concat(source.Notes, modules.Notes), modules.Room
	source.Files = slices.Concat(source.Files, modules.Files)
	if len(source.Schema) == 0 {
		source.Schema = modules.Schema
	}
	if scenario.Room != "" {
		source.NewRules = newRulesBeside
	}
	newWorlds := source.NewHost
	source.NewHost = func(schema *layout.Schema) (engine.Host, error) {
		worlds, err := newWorlds(schema)
		if err != nil {
			return nil, err
		}
		node, err := modules.NewHost(schema)
		if err != nil {
			return nil, errors.Join(err, worlds.Close())
		}
		return &pairedHost{Host: worlds, node: node}, nil
	}
	return source, nil
}

// pairedHost is a host of worlds, and the Node process that runs the modules beside them.
// It hands out the first one's worlds as they are, with whatever more they can do.
type pairedHost struct {
	engine.Host
	node engine.Host
}

func (h *pairedHost) Script(name string, random *rand.Rand) engine.Script {
	if scenarios.IsModule(name) {
		return h.node.Script(name, random)
	}
	return h.Host.Script(name, random)
}

func (h *pairedHost) Collect() error {
	if err := h.Host.Collect(); err != nil {
		return err
	}
	return h.node.Collect()
}

func (h *pairedHost) Branches() []engine.Branch {
	if tracer, ok := h.Host.(engine.Tracer); ok {
		return tracer.Branches()
	}
	return nil
}

func (h *pairedHost) PIDs() []int  { return slices.Concat(engine.PIDs(h.Host), engine.PIDs(h.node)) }
func (h *pairedHost) Close() error { return errors.Join(h.Host.Close(), h.node.Close()) }

// newRulesBeside opens a world in Node that has no stepper, and only holds the room's code and counts its metrics.
func newRulesBeside(host engine.Host, _ engine.World, context world.Context) (game.Rules, error) {
	meter := context.Metrics.(measure.Meter)
	holder := host.(*pairedHost).node.Open(engine.Options{Side: world.Server, QueryCap: meter.Cap, Tally: meter.Tally})
	rules, err := newRules(host, holder, context)
	rules.Close = holder.Close
	return rules, err
}
