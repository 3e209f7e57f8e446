package bots_test

import (
	"errors"
	"strings"
	"testing"

	"simulate.example/simulate/bots"
	"simulate.example/simulate/predict"
	"simulate.example/simulate/world"
)

func TestWhatOnlySimulateCanBuildSaysSoAndDoesNotPanic(t *testing.T) {
	bot := bots.New(bots.Config{Number: 3}, 0)
	defer bot.Close()
	_, absorbed := bot.Absorb(0)
	_, finished := bot.Finish(0)
	predictor := predict.Config{Proxies: "latest"}.Start()
	predictor.Observe(&predict.Snapshot{Step: 1, Rows: []predict.Row{{Own: true}}})
	predictor.Advance([]float64{1})
	predictor.MarkSentLate()
	predictor.View(&world.View{})
	_, placed := predictor.Position()
	_, settled := predictor.Settle()
	err := errors.Join(bot.Receive([]byte{1}, 0), absorbed, bot.Advance(0, 0), finished, settled)
	if err == nil || strings.Count(err.Error(), "predict.New") != 5 || bot.Packet(0) != nil || placed {
		t.Error(err)
	}
}
