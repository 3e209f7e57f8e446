package scenarios_test

import (
	"fmt"

	"simulate.example/simulate/scenarios"
)

func ExampleLoad() {
	s, err := scenarios.Load("runner", "bots=8", "network=mobile", "network.loss=5%")
	if err != nil {
		panic(err)
	}
	fmt.Println(s.Bots, s.Network.RTT, s.Network.Loss)
	// Output: 8 120ms 0.05
}

func ExampleParse() {
	_, err := scenarios.Parse("game.yaml", []byte(`world: arena
server: {tickrate: 30}
network: {rtt: 100}`))
	fmt.Println(err)
	// Output:
	// game.yaml:2: unknown key "tickrate"; did you mean "tick_rate"?
	// game.yaml:3: network.rtt: 100 has no unit; write 100ms or 100s
}
