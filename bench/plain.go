//go:build unix

package main

var (
	plainCPU  = &row{measure: "Total CPU, 200 bots of a small plain game in TypeScript", unit: " cores", against: "stepper", target: 1.3}
	othersCPU = &row{measure: "The same when it reads `others`, so that its bots keep proxies", unit: " cores", against: "stepper", target: 1.3}
)

// plainTrial compares a plain game with the same game as a hand-written stepper, with the same row.
func plainTrial(l *lab) error {
	var cores []float64
	var valid []bool
	for _, scenario := range []string{"bench/plain/stepper.yaml", "bench/plain/game.ts", "bench/plain/others.ts"} {
		s, err := l.live(scenario, 200, "--set", "network=broadband")
		if err != nil {
			return err
		}
		if err := s.measured(); err != nil {
			return err
		}
		cores = append(cores, (figure(s.Cost.BotsCPUS)+figure(s.Cost.ServerCPUS))/s.Progress.MeasuredS)
		valid = append(valid, s.Validity.OK)
	}
	plainCPU.add(cores[1], cores[0], valid[1] && valid[0])
	othersCPU.add(cores[2], cores[0], valid[2] && valid[0])
	return nil
}
