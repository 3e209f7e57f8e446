package extern

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"sync"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/extern/bundle"
	"simulate.example/simulate/internal/game/extern/frame"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/sys/subprocess"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

var adapterScript = sync.OnceValues(func() (string, error) { return bundle.Embedded(hostFiles, "node", "adapter_main.ts") })

// adapterSetup is the first line that an adapter's process reads: the Setup of node/adapter_main.ts.
type adapterSetup struct {
	Program  *bundle.Bundle      `json:"program"`
	Name     string              `json:"name"`
	Colyseus *scenarios.Colyseus `json:"colyseus"`
	Schema   world.Schema        `json:"schema"`
	Input    []world.Field       `json:"input"`
	Plain    json.RawMessage     `json:"plain"`
	Params   map[string]any      `json:"params"`
	Timestep float64             `json:"timestep"`
	Numbered bool                `json:"numbered"`
}

// BundleAdapter returns a scenario's adapter module as Node would be given it. A Colyseus room's is empty.
func BundleAdapter(scenario *scenarios.Scenario) (*bundle.Bundle, error) {
	module := scenario.Adapter.Module
	if module == "" {
		return bundle.Build(scenario.Dir, nil)
	}
	if err := findModule(scenario, "adapter", module); err != nil {
		return nil, err
	}
	return bundle.Build(scenario.Dir, []string{module})
}

// StartAdapter starts the Node process that runs a scenario's adapter for all the bots. The
// caller speaks to it as node/adapter_main.ts describes, notices its silence, and closes it.
func StartAdapter(ctx context.Context, g *game.Game) (*subprocess.Process, error) {
	scenario := g.Scenario
	node, err := exec.LookPath("node")
	if err != nil {
		return nil, fmt.Errorf("%s: the adapter runs in Node, which is not on PATH; install Node 20 or later", scenario.Where("adapter"))
	}
	if _, err := nodeVersion(ctx, node); err != nil {
		return nil, err
	}
	setup := adapterSetup{
		Name: bundle.Shown(scenario.Path(scenario.Adapter.Module)), Colyseus: scenario.Adapter.Colyseus, Schema: g.Layout.Source, Input: g.Layout.Input,
		Params: scenario.Params, Timestep: float64(g.Timestep), Numbered: !scenario.Server.Acknowledges(),
	}
	if g.Plain != nil {
		setup.Plain = g.Plain.Plan
	}
	if setup.Colyseus != nil {
		setup.Name = scenario.Where("adapter")
	}
	if setup.Program, err = BundleAdapter(scenario); err != nil {
		return nil, err
	}
	line, err := json.Marshal(setup)
	if err != nil {
		return nil, err
	}
	script, err := adapterScript()
	if err != nil {
		return nil, err
	}
	process, err := subprocess.Start(subprocess.Options{
		Path: node, Args: []string{"-e", fmt.Sprintf(bootstrap, len(script))}, Dir: scenario.Dir, SidePipes: true,
		Printer: &subprocess.Printer{To: os.Stderr, Name: "adapter"},
	})
	if err != nil {
		return nil, fmt.Errorf("cannot start the adapter: %w", err)
	}
	defer context.AfterFunc(ctx, process.Kill)()
	_, _ = fmt.Fprintf(process, "%s%s\n", script, line) // the caller's first read finds out why it failed
	return process, nil
}

// ReadFault reads the Fault message with which a Node process ends.
func ReadFault(r *frame.Reader) *fault.Fault { return readFault(r) }
