package report

import (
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
	if r.Scenario == "" {
		return s
	}
	total, _ := strconv.Atoi(r.Settings["bots"])
	scenario := shell.Scenario(r.Scenario, r.Overrides)
	remote := r.remoteFlags()
	if held < total {
		others := slices.DeleteFunc(slices.Clone(r.Overrides), func(o string) bool { return strings.HasPrefix(o, "bots=") })
		s.say("fewer bots:    simulate %s --bots %d%s", shell.Scenario(r.Scenario, others), held, remote)
	}
	if slices.Contains(r.ServerLacks, "shards") { // nor does virtual time stand for such a server
		return s
	}
	s.say("virtual time:  simulate %s --virtual", scenario)
	if held >= total {
		return s
	}
	machines, label := (total+held-1)/held, "more machines:"
	if remote == "" {
		s.say("%s simulate serve %s --listen 0.0.0.0:7777   (with one SIMULATE_TOKEN on all)", label, scenario)
		remote, label = " --server HOST:7777 --fingerprint FINGERPRINT", strings.Repeat(" ", len(label))
	}
	s.say("%s simulate %s%s --shard 0/%d --out shard-0   (shards 0 to %d, one machine each)", label, scenario, remote, machines, machines-1)
	return s
}
