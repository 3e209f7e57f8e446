//go:build unix

package main

import (
	"errors"
	"time"
)

var (
	diagnosisCPU = &row{measure: "Bots' CPU in the 200-bot `arena` run, with diagnosis", unit: " s", against: "without", target: 1.1}
	agreement    = &row{measure: "Misprediction rate of that run, live and virtual: the higher", unit: "%", against: "the lower", target: 1.15}
)

// diagnosisTrial runs the scenario at its own length, as contacts come in clusters that a short window would not average out.
func diagnosisTrial(l *lab) error {
	const bots, duration = 200, 15 * time.Second
	with, withErr := l.simulate(nil, "arena", bots, duration)
	without, withoutErr := l.simulate(nil, "arena", bots, duration, "--set", "diagnosis=off")
	virtual, virtualErr := l.simulate(nil, "arena", bots, duration, "--set", "diagnosis=off", "--virtual")
	if err := errors.Join(withErr, withoutErr, virtualErr); err != nil {
		return err
	}
	if err := errors.Join(with.measured(), without.measured()); err != nil {
		return err
	}
	diagnosisCPU.add(figure(with.Cost.BotsCPUS), figure(without.Cost.BotsCPUS), with.Validity.OK && without.Validity.OK)
	live, modelled := 100*figure(with.Mispredictions.Rate), 100*figure(virtual.Mispredictions.Rate)
	agreement.add(max(live, modelled), min(live, modelled), with.Validity.OK)
	return nil
}
