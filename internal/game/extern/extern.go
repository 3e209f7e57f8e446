// Package extern runs worlds that are not written in Go: TypeScript and
// JavaScript modules in the user's Node, and any program that speaks the frame
// protocol. It knows nothing of prediction, networks or reports.
package extern

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/sys/subprocess"
	"simulate.example/simulate/scenarios"
)

// Load prepares a scenario's module or program, and runs it once to ask what it
// exports. Its error is a mistake in the user's input, or a [*fault.Fault].
func Load(ctx context.Context, scenario *scenarios.Scenario) (game.Source, error) {
	var p *program
	var err error
	if len(scenario.World.Exec) > 0 {
		p, err = prepareExec(scenario)
	} else {
		p, err = prepareModule(ctx, scenario)
	}
	if err != nil {
		return game.Source{}, err
	}
	return p.load(ctx, scenario)
}

func (p *program) load(ctx context.Context, scenario *scenarios.Scenario) (_ game.Source, err error) {
	p.options.Dir, p.options.Printer = scenario.Dir, &subprocess.Printer{To: os.Stderr}
	if p.params = []byte("{}"); scenario.Params != nil {
		if p.params, err = json.Marshal(scenario.Params); err != nil {
			return game.Source{}, fmt.Errorf("%s: %w", scenario.Where("params"), err)
		}
	}
	source := p.source
	source.NewHost = p.newHost
	description, err := p.probe(ctx)
	if fault, ok := errors.AsType[*fault.Fault](err); ok && len(scenario.Schema) > 0 {
		// Reported by the first Collect, it gets a report like any other fault.
		source.NewHost = func(schema *layout.Schema) (engine.Host, error) { return failedHost(fault, schema), nil }
		source.Build, source.Behaviors = p.build(nil), scripts(scenario)
		return source, nil
	}
	if err == nil {
		err = p.adopt(description, scenario, &source)
	}
	return source, err
}

// program is how to start a world's process.
type program struct {
	// source is what is known without running it.
	source game.Source
	// build gives the build hash, from any files of packages that the process loaded.
	build func(loaded []string) string
	// data, if set, picks the project's own from those files.
	data    func(loaded []string) []string
	options subprocess.Options
	params  []byte
	// saves and maxWorlds are from its description.
	saves     bool
	maxWorlds int
	// silenceAdvice ends the message about a process that does not answer.
	silenceAdvice string
	// introduce, if set, gives a new process what it needs before any greeting.
	introduce func(h *host, probing bool)
	// keep, if set, adds what the first process found to what later ones are given.
	keep func(found *description) error
}

func (p *program) start(ctx context.Context, probing bool) (h *host, description []byte, err error) {
	process, err := subprocess.Start(p.options)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot start %s: %w", p.source.Name, err)
	}
	defer context.AfterFunc(ctx, process.Kill)()
	h = newHost(process, fmt.Sprintf("the world did not answer for %v%s", p.options.Patience, p.silenceAdvice))
	if p.introduce != nil {
		p.introduce(h, probing)
	}
	description, _ = h.describe(p.params) // the host keeps a fault
	return h, description, nil
}

func (p *program) probe(ctx context.Context) ([]byte, error) {
	h, description, err := p.start(ctx, true)
	if err != nil {
		return nil, err
	}
	defer func() { _ = h.Close() }()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return description, h.Collect()
}

func (p *program) newHost(schema *layout.Schema) (engine.Host, error) {
	start := func() (*host, error) {
		h, _, err := p.start(context.Background(), false)
		if err == nil {
			h.saves = p.saves
			h.sendSchema(schema)
		}
		return h, err
	}
	first, err := start()
	switch {
	case err != nil:
		return nil, err
	case p.maxWorlds > 0:
		return &processes{start: start, maxWorlds: p.maxWorlds, hosts: []*host{first}}, nil
	}
	return first, nil
}

// failedHost is the host of a world that could not start.
func failedHost(fault *fault.Fault, schema *layout.Schema) engine.Host {
	copied := *fault // callers add the step that they were at
	return &host{process: noProcess{}, fault: &copied, schema: schema}
}

// noProcess is never read or written, since its host has failed.
type noProcess struct{ process }

func (noProcess) PID() int { return 0 }
func (noProcess) Close()   {}
