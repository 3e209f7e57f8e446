package report

import (
	"fmt"
	"slices"
	"strings"

	"simulate.example/simulate/internal/base/shell"
	"simulate.example/simulate/internal/model/cause"
)

// nextCommand suggests what to run after reading the report.
func (r *Report) nextCommand() string {
	if r.Mode == Traced {
		return "simulate analyze --help"
	}
	if r.Scenario == "" {
		return "simulate --help"
	}
	scenario := shell.Scenario(r.Scenario, r.Overrides)
	remote := r.remoteFlags()
	run := "simulate " + scenario
	again := run + remote
	if r.Mode == Virtual {
		again += " --virtual"
	}
	// Neither the check nor a virtual run goes through an adapter.
	adapted := r.Machine != nil && r.Machine.Adapter != ""
	switch m := r.Mispredictions; {
	case r.Verdict == WorldFault && !adapted && r.played():
		// The check that began the run did not reach it.
		return "simulate check " + scenario + " --hunt 20s"
	case r.Verdict == WorldFault && !adapted:
		return "simulate check " + scenario
	case r.Verdict == WorldFault, r.Verdict == Unreachable && (remote != "" || adapted):
		return again
	case r.Verdict == Unreachable && r.Bots.Failed > 0: // the server ran, and virtual time needs no handshake
		return run + " --virtual"
	case r.Verdict == Unreachable:
		return "simulate serve " + scenario + " --listen 127.0.0.1:0"
	case r.Validity.Starved && adapted && r.waysToFeed() != nil:
		return r.waysToFeed()[0].Line
	case r.Validity.Starved && adapted:
		return again
	case r.Validity.Starved:
		return run + " --virtual"
	case r.Shard != nil:
		return "simulate report RUN...   (one folder for each shard)"
	case r.wantsWallClock():
		return run
	case r.Capacity != nil && r.Capacity.FewerThan() > 0:
		return fmt.Sprintf("simulate capacity %s --max %d%s", scenario, r.Capacity.FewerThan(), remote)
	case r.Capacity != nil:
		return fmt.Sprintf("%s --bots %d --out run%s", run, max(r.Capacity.Bots, 1), remote)
	case r.Bots.Requested == 0 || r.Verdict == Interrupted:
		return again
	case r.Tick != nil && r.Tick.Spiral && remote == "" && !adapted:
		return again + " --set server.max_passes=4"
	case m != nil && m.Count > 0 && r.Dir != "" && r.Recorded && (len(m.Culprits) > 0 || !slices.Contains(r.ServerLacks, "journal")):
		return "simulate explain " + shell.Word(r.Dir)
	case m != nil && len(m.Culprits) > 0 && !adapted && cause.Curable(cause.Kind(m.Culprits[0].Cause)):
		return "simulate cure " + scenario
	case r.Dir == "" && (r.Verdict != Pass || m != nil && m.Count > 0):
		return again + " --out run"
	case r.Verdict != Pass:
		return "simulate report " + shell.Word(r.Dir) + " --json"
	default:
		return "simulate capacity " + scenario + remote
	}
}

// remoteFlags are those that reach the run's server again.
func (r *Report) remoteFlags() (flags string) {
	m := r.Machine
	if m == nil || m.Server == "" {
		return ""
	}
	flags = " --server " + shell.Word(m.Server)
	if m.Adapter != "" && m.Adapter != r.Settings["adapter"] && r.Settings["adapter.colyseus.room"] == "" {
		flags += " --adapter " + shell.Word(m.Adapter)
	}
	if m.Probe != "" {
		flags += " --probe " + shell.Word(m.Probe)
	}
	if m.Adapter == "" || m.Probe != "" && !strings.HasPrefix(m.Probe, "tcp://") {
		flags += " --fingerprint FINGERPRINT"
	}
	return flags
}
