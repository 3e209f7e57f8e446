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
		if !errors.As(err, &failure) || failure.Kind != fault.Hang || !strings.HasSuffix(failure.Location, "hang_test.go:22") {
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
