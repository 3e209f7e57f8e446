package alarm_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"simulate.example/simulate/internal/sys/alarm"
)

func TestWaitNeverReturnsEarly(t *testing.T) {
	a := alarm.New()
	defer a.Close()
	for i := -2; i < 20; i++ {
		deadline := time.Now().Add(time.Duration(i) * 70 * time.Microsecond)
		if err := a.Wait(t.Context(), deadline); err != nil {
			t.Fatal(err)
		}
		if early := time.Until(deadline); early > 0 {
			t.Fatalf("woke %v early", early)
		}
	}
}

func TestCancellingEndsAWait(t *testing.T) {
	a := alarm.New()
	defer a.Close()
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(time.Millisecond, cancel)
	for _, away := range []time.Duration{time.Hour, -time.Hour} {
		if err := a.Wait(ctx, time.Now().Add(away)); !errors.Is(err, context.Canceled) {
			t.Errorf("deadline %v away: got %v", away, err)
		}
	}
}

// BenchmarkLateness compares the alarm with a plain sleep.
func BenchmarkLateness(b *testing.B) {
	a := alarm.New()
	defer a.Close()
	measure := func(wait func(time.Time)) func(*testing.B) {
		return func(b *testing.B) {
			var late []time.Duration
			for b.Loop() {
				deadline := time.Now().Add(2300 * time.Microsecond)
				wait(deadline)
				late = append(late, time.Since(deadline))
			}
			slices.Sort(late)
			b.ReportMetric(float64(late[len(late)/2].Microseconds()), "p50-µs")
			b.ReportMetric(float64(late[len(late)*99/100].Microseconds()), "p99-µs")
		}
	}
	b.Run("alarm", measure(func(deadline time.Time) { _ = a.Wait(b.Context(), deadline) }))
	b.Run("sleep", measure(func(deadline time.Time) { time.Sleep(time.Until(deadline)) }))
}
