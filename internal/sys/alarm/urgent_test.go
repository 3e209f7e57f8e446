package alarm

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestAnUrgentAlarmRingsAtItsLatestDeadlineAndAgainSoonAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, start := NewUrgent(), time.Now()
		defer a.Close()
		a.Set(start.Add(time.Second))
		a.Set(start.Add(2 * time.Second))
		for _, echo := range echoes {
			if <-a.Rings(); time.Since(start) != 2*time.Second+echo {
				t.Fatalf("rang after %v, for the echo at %v", time.Since(start), echo)
			}
		}
		if time.Sleep(time.Minute); len(a.Rings()) > 0 {
			t.Error("rang again after its last echo")
		}
	})
}
