package host_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/server/host"
	"simulate.example/simulate/world/runner"
)

func ExampleListen() {
	scenario, err := scenarios.Load("runner")
	if err != nil {
		log.Fatal(err)
	}
	server, err := host.Listen(scenario, runner.World(), host.Options{Address: "127.0.0.1:7777", Token: os.Getenv("SIMULATE_TOKEN")})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("--server", server.Addr(), "--fingerprint", server.Fingerprint())
	log.Fatal(server.Serve(context.Background()))
}

func ExampleProbe() {
	probe, err := host.ListenProbe(host.Loop{Timestep: 1.0 / 60, QueryCap: 64}, host.Options{})
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	go func() {
		if err := probe.Serve(ctx); err != nil {
			log.Print(err)
		}
	}()

	epoch := time.Now()
	for step := int64(1); step <= 2; step++ {
		deadline := epoch.Add(time.Duration(step) * time.Second / 60)
		time.Sleep(time.Until(deadline))
		probe.Begin(deadline)
		began := time.Now()
		fmt.Println(probe.Keep("explosion", 50*int(step)), "hits kept")
		probe.Stage("physics", time.Since(began))
		probe.End(host.Tick{Step: step, Passes: 1, Players: 8, Bodies: 100, Rooms: 1})
	}
	// Output:
	// 50 hits kept
	// 64 hits kept
}
