package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"simulate.example/simulate/bots/adapter"
	"simulate.example/simulate/internal/run/target"
	"simulate.example/simulate/report"
	"simulate.example/simulate/world"
	"simulate.example/simulate/world/runner"
)

// faultyMain is the program `faulty`: a team's own command, in which the runner's
// world misbehaves as its environment says.
func faultyMain() {
	progressEvery = 400 * time.Millisecond
	if slices.Contains(os.Args, target.ChildCommand) {
		if os.Getenv("SERVER_PRINTS") != "" {
			fmt.Print(`{"error": "a game's own log"}`, "\n", strings.Repeat("no end of line ", 10_000))
		}
		if os.Getenv("SERVER_IS_STUCK") != "" {
			fmt.Fprintln(os.Stderr, "the server is stuck")
			time.Sleep(time.Hour)
		}
	}
	fmt.Print(os.Getenv("INIT_PRINTS"))
	slow := os.Getenv("WORLD_IS_SLOW") != ""
	if !slow {
		earlierCheck = &report.Check{}
	}
	definition := runner.World()
	build := definition.New
	definition.New = func(context world.Context) world.Stepper {
		if os.Getenv("WORLD_PRINTS") != "" {
			fmt.Println("chatter from the", context.Side)
		}
		built := &faultyWorld{steered: build(context).(steered), slow: slow}
		if os.Getenv("WORLD_HANGS_ON") == string(context.Side) {
			built.trigger = os.Getenv("WORLD_HANGS_AFTER")
		}
		return built
	}
	RegisterAdapter("closed", func(context.Context, adapter.Join) (adapter.Conn, error) {
		return nil, errors.New("the door is closed")
	})
	Main(definition)
}

type steered interface {
	world.Stepper
	world.IntentApplier
	world.KinematicSetter
}

type faultyWorld struct {
	steered
	slow bool
	// trigger is a file. Once it exists, the world hangs.
	trigger string
}

func (w *faultyWorld) Step(dt float64) {
	if w.slow {
		time.Sleep(100 * time.Millisecond)
	}
	if w.trigger != "" {
		if _, err := os.Stat(w.trigger); err == nil {
			time.Sleep(time.Hour)
		}
	}
	w.steered.Step(dt)
}
