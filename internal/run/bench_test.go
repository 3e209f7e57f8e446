package run

import (
	"testing"

	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
)

func BenchmarkVirtual(b *testing.B) {
	for _, name := range []string{"runner", "arena"} {
		b.Run(name, func(b *testing.B) {
			scenario, err := scenarios.Load(name, "duration=4s", "ramp=0s", "warmup=1s")
			if err != nil {
				b.Fatal(err)
			}
			g, err := load.Game(b.Context(), scenario, nil)
			if err != nil {
				b.Fatal(err)
			}
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Virtual(b.Context(), g, Options{Checked: &report.Check{}}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
