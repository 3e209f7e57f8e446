//go:build unix

package main

var plainCPU = &row{measure: "Total CPU, 200 bots of a small plain game in TypeScript", unit: " cores", against: "stepper", target: 1.3}

// plainTrial compares a plain game with the same game as a hand-written stepper, with the same row.
func plainTrial(l *lab) error {
	var cores []float64
	trusted := true
	for _, scenario := range []string{"bench/plain/game.ts", "bench/plain/stepper.yaml"} {
		s, err := l.live(scenario, 200, "--set", "network=broadband")
		if err != nil {
			return err
		}
		if err := s.measured(); err != nil {
			return err
		}
		cores = append(cores, (figure(s.Cost.BotsCPUS)+figure(s.Cost.ServerCPUS))/s.Progress.MeasuredS)
		trusted = trusted && s.Validity.OK
	}
	plainCPU.add(cores[0], cores[1], trusted)
	return nil
}
