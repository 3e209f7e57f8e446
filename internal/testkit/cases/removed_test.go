package cases_test

import (
	"testing"

	"simulate.example/simulate/report"
)

func TestTheBodyThatMattersMayBeRemovedInMidTrial(t *testing.T) {
	// Mines follow the players, push them, and are gone after 21 steps.
	rep := play(t, rewritten(t, "idle-on-missing", `import { line } from '../line.ts';
export const world = ({ rows }) => line({ age: 0 }, ['age'], (body, dt, all) => {
  const isMine = body.collection === 'mines';
  for (const other of all) if (other.collection !== body.collection) body.x += (other.x - body.x) / (isMine ? 10 : 50);
  if (!isMine) body.x += body.input.move * 6 * dt;
  if (++body.age < 21) return;
  body.age = 0;
  if (isMine) rows.remove(body);
  else rows.add(body, 'mines', { x: body.x });
});`, "bots=3", "ramp=200ms", "network=none", "prediction.input_margin=8", "behavior.move.every=200ms", "warmup=500ms", "duration=2s", "server.snapshot_every=6",
		"schema.players.fields.age=u8", "schema.players.state=[age]", "schema.players.spawn.x={between: [-9, 9]}",
		"schema.mines={spawnable: true, predicted: true, fields: {x: f32, age: u8}, body: {x: x}, state: [age]}"))
	if rep.Verdict != report.Pass || rep.Mispredictions.Causes["other-body"] == 0 {
		t.Errorf("%s: %v", rep.Verdict, rep.Reasons)
	}
}
