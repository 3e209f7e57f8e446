package engine_test

import (
	"errors"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"simulate.example/simulate/internal/engine"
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
		var fault *engine.Fault
		if !errors.As(err, &fault) || fault.Kind != engine.Hang || !strings.HasSuffix(fault.Location, "hang_test.go:21") {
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
	var fault *engine.Fault
	if !errors.As(err, &fault) || fault.Kind != engine.Crash {
		t.Errorf("got %#v", err)
	}
}
