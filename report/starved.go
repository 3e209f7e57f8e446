package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/base/shell"
)

// starvedSection gives the ways to a valid run, when the bots' machine was too slow for this one.
func (r *Report) starvedSection() section {
	s, held := section{label: "Starved"}, r.Validity.HoldsBots
	if !r.Validity.Starved || held <= 0 {
		return s
	}
	s.say("this machine holds about %s of this scenario, or more if it was busy with other work", figure.Plural(held, "bot"))
	for _, way := range r.waysToFeed() {
		label := ""
		if way.Purpose != "" {
			label = way.Purpose + ":"
		}
		if way.Note != "" {
			way.Line += "   (" + way.Note + ")"
		}
		s.say("%-14s %s", label, way.Line)
	}
	return s
}

// waysToFeed are the commands that give a valid run in place of a starved one.
func (r *Report) waysToFeed() (ways []Command) {
	held := r.Validity.HoldsBots
	if !r.Validity.Starved || held <= 0 || r.Scenario == "" {
		return nil
	}
	total, _ := strconv.Atoi(r.Settings["bots"])
	scenario := shell.Scenario(r.Scenario, r.Overrides)
	remote := r.remoteFlags()
	if held < total {
		others := slices.DeleteFunc(slices.Clone(r.Overrides), func(o string) bool { return strings.HasPrefix(o, "bots=") })
		ways = append(ways, Command{Purpose: "fewer bots", Line: fmt.Sprintf("simulate %s --bots %d%s", shell.Scenario(r.Scenario, others), held, remote)})
	}
	if slices.Contains(r.ServerLacks, "shards") { // nor does virtual time stand for such a server
		return ways
	}
	ways = append(ways, Command{Purpose: "virtual time", Line: "simulate " + scenario + " --virtual"})
	if held >= total {
		return ways
	}
	machines, purpose := (total+held-1)/held, "more machines"
	if remote == "" {
		ways = append(ways, Command{purpose, "simulate serve " + scenario + " --listen 0.0.0.0:7777", "with one SIMULATE_TOKEN on all"})
		remote, purpose = " --server HOST:7777 --fingerprint FINGERPRINT", ""
	}
	return append(ways, Command{purpose, fmt.Sprintf("simulate %s%s --shard 0/%d --out shard-0", scenario, remote, machines),
		fmt.Sprintf("shards 0 to %d, one machine each", machines-1)})
}
