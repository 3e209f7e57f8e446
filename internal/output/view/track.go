package view

import (
	"math"

	"simulate.example/simulate/report"
)

// Track reads one figure from each interval of a timeline. NaN was not measured.
type Track func(report.Interval) float64

// Over returns the track's figure in each interval.
func (t Track) Over(timeline []report.Interval) []float64 {
	values := make([]float64, len(timeline))
	for i, interval := range timeline {
		values[i] = t(interval)
	}
	return values
}

// Value is a figure as a track gives it.
func Value(figure *float64) float64 {
	if figure == nil {
		return math.NaN()
	}
	return *figure
}

// Spreading picks a spread out of an interval, or nil.
type Spreading func(report.Interval) *report.Spread

// P50 tracks the spread's median.
func (s Spreading) P50() Track { return s.track(func(s *report.Spread) *float64 { return s.P50 }) }

// P99 tracks the spread's 99th percentile.
func (s Spreading) P99() Track { return s.track(func(s *report.Spread) *float64 { return s.P99 }) }

// Max tracks the spread's largest sample.
func (s Spreading) Max() Track { return s.track(func(s *report.Spread) *float64 { return s.Max }) }

func (s Spreading) track(pick func(*report.Spread) *float64) Track {
	return func(i report.Interval) float64 {
		if spread := s(i); spread != nil {
			return Value(pick(spread))
		}
		return math.NaN()
	}
}

// The spreads of an interval.
var (
	Work Spreading = func(i report.Interval) *report.Spread {
		if i.Tick == nil {
			return nil
		}
		return i.Tick.WorkMs
	}
	Lateness Spreading = func(i report.Interval) *report.Spread {
		if i.Tick == nil {
			return nil
		}
		return i.Tick.LateMs
	}
	Distance Spreading = func(i report.Interval) *report.Spread {
		if i.Mispredictions == nil {
			return nil
		}
		return &i.Mispredictions.Distance
	}
	SnapshotAge Spreading = func(i report.Interval) *report.Spread {
		if i.Network == nil {
			return nil
		}
		return &i.Network.SnapshotAgeMs
	}
	BotLag Spreading = func(i report.Interval) *report.Spread { return i.BotLagMs }
)

// The other figures of an interval.
var (
	Playing           Track = func(i report.Interval) float64 { return i.Bots }
	MispredictionRate Track = func(i report.Interval) float64 {
		if i.Mispredictions == nil {
			return math.NaN()
		}
		return Value(i.Mispredictions.Rate)
	}
	MostPasses Track = func(i report.Interval) float64 {
		if i.Tick == nil || i.Tick.Count == 0 {
			return math.NaN()
		}
		return float64(i.Tick.PassesMax)
	}
	TruncatedPerSecond Track = func(i report.Interval) float64 {
		if i.Queries == nil || i.Seconds <= 0 {
			return math.NaN()
		}
		return float64(i.Queries.Truncated) / i.Seconds
	}
)
