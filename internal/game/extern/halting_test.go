package extern

import (
	"path/filepath"
	"testing"
)

func TestAnEndlessRoomCallbackIsHaltedAndTheRoomGoesOn(t *testing.T) {
	t.Parallel()
	r := openRoom(t, plainWorld, `const loops = [
  (row) => { row.health = 3; for (;;) try { while (true); } catch {} },
  (row, room) => { for (;;) room.pose(row); },
  (row) => { for (;;) row.health = 4; },
];
export function tick(state, dt, room) {
  room.metrics.gauge('health', state.dots.get('p0').health);
  loops[room.step]?.(state.dots.get('p0'), room);
}`)
	r.Join(0)
	gauges, account := ticks(t, r, 5)
	equal(t, "failures", len(account.Failures), 3)
	for i, failure := range account.Failures {
		contains(t, failure.Message, "was halted")
		equal(t, "halted", failure.Halted, true)
		equal(t, "line", filepath.Base(failure.Location), "room.ts:"+string(rune('2'+i)))
	}
	equal(t, "calls", account.Systems[0].Calls, 5)
	equal(t, "health on both sides", []float64{gauges["health"], r.Row("dots", "p0").Get("health")}, []float64{4, 4})
}
