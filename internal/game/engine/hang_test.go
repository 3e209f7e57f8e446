package engine_test

import (
	"errors"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

func TestWatchNamesTheStuckLine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var never sync.WaitGroup
		never.Add(1)
		defer never.Done()
		err := engine.Watch(t.Context(), time.Second, func(func()) error {
			never.Wait()
			return nil
		})
		var failure *fault.Fault
		if !errors.As(err, &failure) || failure.Kind != fault.Hang || !strings.HasSuffix(failure.Location, "hang_test.go:24") {
			t.Errorf("got %#v", err)
		}
	})
}

func TestWatchLetsSlowWorkFinish(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		err := engine.Watch(t.Context(), time.Second, func(beat func()) error {
			for range 100 {
				time.Sleep(900 * time.Millisecond)
				beat()
			}
			return nil
		})
		if err != nil {
			t.Error(err)
		}
	})
}

func TestWatchSeesAnEndedGoroutine(t *testing.T) {
	err := engine.Watch(t.Context(), time.Hour, func(func()) error {
		runtime.Goexit()
		return nil
	})
	var failure *fault.Fault
	if !errors.As(err, &failure) || failure.Kind != fault.Crash {
		t.Errorf("got %#v", err)
	}
}

type slowSpy struct {
	*spy
	each time.Duration
}

func (s slowSpy) Step(float64) { time.Sleep(s.each) }

func TestWorkThatKeepsSteppingHasNotHung(t *testing.T) {
	for each, hangs := range map[time.Duration]bool{engine.Patience / 2: false, 2 * engine.Patience: true} {
		synctest.Test(t, func(t *testing.T) {
			host := engine.Native(&world.Definition{New: func(world.Context) world.Stepper { return slowSpy{&spy{}, each} }}, &layout.Schema{}, nil)
			err := engine.WatchHost(t.Context(), host, func(func()) error {
				w := host.Open(engine.Options{})
				for step := range int64(10) {
					w.Step(step, 1)
				}
				return host.Collect()
			})
			if failure, _ := errors.AsType[*fault.Fault](err); (err != nil) != hangs || hangs && failure.Kind != fault.Hang {
				t.Errorf("steps of %v: %v", each, err)
			}
			time.Sleep(10 * each) // for work that was left running
		})
	}
}
