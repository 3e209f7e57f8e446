package record

import (
	"math"

	"simulate.example/simulate/report"
)

// punctualShare is how much of a machine's full speed its bots can use and still be on time.
const punctualShare = 0.7

// botsHeld estimates how many bots a starved machine holds. The turns that they
// did take are its full speed. It is 0 if there were none to go by.
func botsHeld(rep *report.Report) int {
	if rep.Network == nil || rep.Network.Totals.Turns == 0 || rep.Progress.MeasuredS == 0 {
		return 0
	}
	served := float64(rep.Network.Totals.Turns) * rep.World.PeriodMs / 1000 / rep.Progress.MeasuredS
	held := max(1, math.Round(punctualShare*min(served, float64(rep.Bots.Joined))))
	// Two digits are as many as it deserves.
	grain := math.Pow10(max(0, int(math.Log10(held))-1))
	return int(math.Floor(held/grain) * grain)
}
