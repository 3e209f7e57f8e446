//go:build unix

package main

var luaRulesCost = &row{measure: "The rules' time in each tick, 200 `arena-lua` bots", unit: " ms", against: "`arena`, in Go", target: 5}

// luaTrial compares the arena's rules as a Lua script with the same rules in Go.
func luaTrial(l *lab) error {
	var costs []float64
	trusted := true
	for _, scenario := range []string{"arena-lua", "arena"} {
		s, err := l.live(scenario, 200)
		if err != nil {
			return err
		}
		if err := s.measured(); err != nil {
			return err
		}
		var ms float64
		for _, system := range s.Tick.Systems {
			ms += figure(system.MeanMs)
		}
		costs, trusted = append(costs, ms), trusted && s.Validity.OK
	}
	luaRulesCost.add(costs[0], costs[1], trusted)
	return nil
}
