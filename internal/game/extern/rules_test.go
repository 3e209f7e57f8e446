package extern

import (
	"errors"
	"path/filepath"
	"testing"

	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/server/room"
	"simulate.example/simulate/world"
)

func openRoom(t *testing.T, worldCode, roomCode string) *room.Room {
	t.Helper()
	g := resolve(t, project(t, files{"world.ts": worldCode, "room.ts": roomCode}, "room=./room.ts", "server.history=3", "params.prize=7"))
	r, err := room.New(room.Config{Game: g, Host: startHost(t, g)})
	must(t, err)
	return r
}

func tick(r *room.Room) error {
	return errors.Join(
		r.Update(0.5), r.DefaultSystems(0.5), r.Joins(), r.Deaths(), r.PushSettings(),
		r.PhysicsUpdate(), r.PhysicsSystems(), r.Simulate(), r.Transforms(), r.ClearEvents(), r.Tail())
}

// ticks runs some, and returns the gauges and the account of them all.
func ticks(t *testing.T, r *room.Room, count int) (map[string]float64, measure.Tick) {
	t.Helper()
	for range count {
		must(t, tick(r))
	}
	var account measure.Tick
	r.Account(&account)
	gauges := map[string]float64{}
	for _, gauge := range account.Gauges {
		gauges[gauge.Name] = gauge.Value
	}
	return gauges, account
}

func TestRoomCallbacksRunInTheOrderOfTheStages(t *testing.T) {
	t.Parallel()
	r := openRoom(t, `import { dots } from './dots.js';
export const log = [];
export const world = () => dots({ step: () => log.push('step'), configure: (s) => log.push('gravity ' + s.gravity.y) });`, `
import { log } from './world.js';
export const settings = { gravity: { x: 0, y: -10, z: 0 } };
export const mortal = [{ collection: 'dots', health: 'health', respawnAfter: 10 }];
export const opened = (state, room) => log.push('opened ' + room.params.prize);
export function update(state, dt, room) { log.push('update ' + dt + JSON.stringify(room.events)); settings.gravity.y++; }
export const systems = [{ name: 'late', phase: 'physics', run: () => log.push('late') }, { name: 'early', run: () => log.push('early') }];
export function joined(state, player, room) { state.dots.get('p' + player).health = 0; log.push('joined ' + room.owner(state.dots.get('p4'))); }
export const tick = (state, dt, room) => log.push('tick ' + room.step + ' ' + 1 / dt);
export const died = (state, row, cause, room) => log.push(['died', room.collection(row), room.id(row), cause, room.dead(row)].join(' '));
export function left(state, player) { throw new Error([...log, 'left ' + player].join('; ')); }`)
	r.Join(4)
	r.Post(world.Event{Name: "shot", Player: 4, Step: 9, Data: []byte(`{"at":1}`)})
	ticks(t, r, 1)
	r.Leave(4)
	_, account := ticks(t, r, 1)
	equal(t, "failures", len(account.Failures), 1)
	equal(t, "log", account.Failures[0].Message, `Error: opened 7; update 0.5[{"name":"shot","player":4,"step":9,"data":{"at":1}}]; early; joined 4; `+
		`gravity -9; tick 0 60; late; step; died dots p4 health true; update 0.5[]; early; left 4`)
}

func TestRespawnedStandsARowUpWhereItFell(t *testing.T) {
	t.Parallel()
	r := openRoom(t, plainWorld, `
export const mortal = [{ collection: 'dots', health: 'health', respawnAfter: 0.03 }];
export const opened = (state, room) => room.add('dots', 'npc', { x: 100, health: 0 });
export function respawned(state, row, from, room) {
  room.metrics.gauge('moved to its spawn', +(room.pose(row).x !== from.x && !room.dead(row)));
  row.health = 1;
  room.setPose(row, from);
}
export const tick = (state, dt, room) => room.metrics.gauge('x', room.pose(state.dots.get('npc')).x);`)
	gauges, account := ticks(t, r, 6)
	equal(t, "failures", len(account.Failures), 0)
	equal(t, "gauges", gauges, map[string]float64{"moved to its spawn": 1, "x": 100})
}

func TestRoomCodeSteersShovesAndRewinds(t *testing.T) {
	t.Parallel()
	r := openRoom(t, plainWorld, `
export function opened(state, room) {
  if (state.dots.has('npc')) return;
  room.add('dots', 'npc', { x: 100 });
  room.metrics.gauge('a body at once', room.physicsCustom.body('dots', 'npc').pose.x);
  state.dots.set('ghost', { x: -5 });
}
export function tick(state, dt, room) {
  const npc = state.dots.get('npc'), see = room.metrics.gauge;
  npc.push = 1.6;
  if (room.step === 4) state.dots.delete('ghost');
  if (room.step !== 5) return;
  room.rewind(3, (past) => {
    see('past', past.custom.pose('dots', 'npc').x);
    see('removed since', past.custom.pose('dots', 'ghost').x);
    see('never there', +(past.custom.pose('dots', 'nobody') === undefined));
    see('clamped', +past.clamped);
  });
  room.rewind(0, (past) => see('oldest', past.clamped && past.requested === 0 ? past.tick : -1));
  room.physicsCustom.body('dots', 'npc').fuel = 3;
  room.setPose(npc, { y: 8 });
  see('copy', { ...npc }.y);
}`)
	gauges, account := ticks(t, r, 6)
	equal(t, "failures", account.Failures, nil)
	equal(t, "gauges", gauges, map[string]float64{
		"a body at once": 100, "past": 106, "removed since": -5, "never there": 1, "clamped": 0, "oldest": 2, "copy": 8,
	})
	npc := r.Entities()[0]
	equal(t, "row", npc.Values, []float64{112, 8, 2, 3, 10})
	equal(t, "written", npc.Written, true)
	must(t, r.Wake())
	ticks(t, r, 1)
	equal(t, "after a wake", npc.Values, []float64{114, 8, 2, 3, 10})
}

func TestWithNoFactoryRoomCodeMovesRows(t *testing.T) {
	t.Parallel()
	r := openRoom(t, `export {};`, `
export function opened(state, room) {
  const [cart, rider, rope] = ['cart', 'rider', 'rope'].map((id, label) => room.add('marks', id, { label, x: label }));
  room.setParent(rider, cart, { x: 10 });
  room.weld(rope, cart);
  room.setLifetime(room.add('marks', 'spark'), 2 / 60);
}
export function tick(state, dt, room) {
  state.marks.get('cart').x += 1;
  room.metrics.count('rows', state.marks.size);
}`)
	_, account := ticks(t, r, 3)
	equal(t, "failures", account.Failures, nil)
	equal(t, "rows seen", account.Counters, []measure.Metric{{Name: "rows", Value: 4 + 4 + 3}})
	var xs []float64
	for _, row := range r.Rows("marks") {
		xs = append(xs, row.Get("x"))
	}
	equal(t, "cart, rider, rope", xs, []float64{3, 13, 5})
}

func TestAThrowInRoomCodeIsCountedAtItsLine(t *testing.T) {
	t.Parallel()
	r := openRoom(t, plainWorld, `const mistakes = [
  (row) => { row.x = 1; },
  (row) => { row.helth = 1; },
  (row, room) => room.add('dots', 'p0'),
  (row, room) => room.remove('p0'),
  (row) => { row.health = 3; throw new Error('after a write'); },
];
export const tick = (state, dt, room) => mistakes[room.step](state.dots.get('p0'), room);`)
	r.Join(0)
	_, account := ticks(t, r, 7)
	equal(t, "failures", len(account.Failures), 5)
	for i, want := range []string{"dots.x belongs to the body", "helth", "already has a row", "expected a row", "after a write"} {
		contains(t, account.Failures[i].Message, want)
		equal(t, want, filepath.Base(account.Failures[i].Location), "room.ts:"+string(rune('2'+i)))
	}
	equal(t, "disabled", account.Failures[4].Disabled, true)
	equal(t, "health", r.Row("dots", "p0").Get("health"), 3)
}

func TestStateIsNoPoseChannel(t *testing.T) {
	t.Parallel()
	r := openRoom(t, plainWorld, `export const tick = (state, dt, room) => room.setPose(state.dots.get('p0'), { x: 1, fuel: 5 });`)
	r.Join(0)
	_, account := ticks(t, r, 1)
	equal(t, "failures", len(account.Failures), 1)
	contains(t, account.Failures[0].Message, "fuel is not a pose channel")
}

func TestRoomCodeCannotCatchTheWorldsCrash(t *testing.T) {
	t.Parallel()
	r := openRoom(t, `import { dots } from './dots.js';
export const world = () => dots({ createBody() { throw new Error('no bodies'); } });`,
		`export function tick(state, dt, room) { try { room.add('dots', 'a'); } catch {} }`)
	failure := faultOf(t, tick(r))
	equal(t, "fault", []string{failure.Kind, failure.Message, filepath.Base(failure.Location)}, []string{fault.Crash, "Error: no bodies", "world.ts:2"})
}
