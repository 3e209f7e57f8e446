package nodeadapter

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"simulate.example/simulate/bots/adapter"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/run/target"
	"simulate.example/simulate/internal/testkit/testenv"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

var schema = world.Schema{
	{
		Name: "players", Owned: true, Intents: []string{"steer", "jump"}, Body: map[string]string{"x": "pos.x"}, State: []string{"cooldowns.1", "mode"},
		Fields: []world.Field{
			{Name: "pos.x", Type: world.F64}, {Name: "cooldowns.1", Type: world.U8}, {Name: "mode", Type: world.Names("walk", "swim")},
			{Name: "steer", Type: world.F32}, {Name: "jump", Type: world.Bool},
		},
	},
	{Name: "crates", Fields: []world.Field{{Name: "x", Type: world.F32}}},
}

func load(t *testing.T, source string, overrides ...string) (target.AdapterProcess, error) {
	t.Helper()
	testenv.Need(t, "node")
	dir := t.TempDir()
	if err := os.WriteFile(dir+"/adapter.ts", []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	scenario, err := scenarios.Parse(dir+"/s.yaml", []byte("world: toy\nadapter: ./adapter.ts\nserver: {inputs: queue}\nparams: {size: 7}"), overrides...)
	if err != nil {
		t.Fatal(err)
	}
	g, err := game.Resolve(scenario, game.Source{Schema: schema})
	if err != nil {
		t.Fatal(err)
	}
	p, err := start(t.Context(), g)
	if err == nil {
		t.Cleanup(p.Close)
	}
	return p, err
}

func join(t *testing.T, source string, overrides ...string) adapter.Conn {
	t.Helper()
	p, err := load(t, source, overrides...)
	if err != nil {
		t.Fatal(err)
	}
	c, err := p.Dial(t.Context(), adapter.Join{Server: "ws://here", Bot: 3})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func inputs(first int64, sticks ...float64) adapter.Inputs {
	made := adapter.Inputs{First: first}
	for _, stick := range sticks {
		made.Steps = append(made.Steps, world.Record{Values: []float64{stick, 1}})
	}
	return made
}

func expect(t *testing.T, c adapter.Conn, want string) {
	t.Helper()
	s, err := c.Receive()
	if got := fmt.Sprint(s.Ack, s.Step, s.Bytes, s.Rows, err); !strings.Contains(got, want) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// answering is an adapter whose fourth line runs for each input.
func answering(line string) string {
	return `export async function connect({ url, bot, params, snapshot, closed }) {
  const player = (x: unknown) => ({ pos: { x, y: 9 }, cooldowns: [0, 5], mode: 'swim', name: 'ignored' });
  return { event: ({ name, data }) => closed(name + data.at), send({ seq, step, input }) {
    ` + line + `
  } };
}`
}

func TestRecordsAreNestedAsInTheGame(t *testing.T) {
	t.Parallel()
	c := join(t, answering(`snapshot({ ack: seq, me: bot, bytes: params.size, rows: {
    players: seq === 1 ? { 3: player(input.steer), [url]: { ...player(0), jump: input.jump === true } } : new Map([[3, player(input.steer)]]),
    crates: seq === 1 ? undefined : [{ id: 'a', x: 2 }] } });`))
	_, _ = c.Send(inputs(1, 0.5, -1))
	expect(t, c, "1 0 7 [{players 3 true map[cooldowns.1:5 jump:0 mode:1 pos.x:0.5 steer:0]} {players ws://here false map[cooldowns.1:5 jump:1 mode:1 pos.x:0 steer:0]}] <nil>")
	expect(t, c, "2 0 7 [{players 3 true map[cooldowns.1:5 jump:0 mode:1 pos.x:-1 steer:0]} {crates a false map[x:2]}] <nil>")
	_ = c.(*conn).SendEvent(world.Event{Name: "fire", Data: []byte(`{"at": 4}`)})
	expect(t, c, "the server closed the connection (fire4)")
	if c.(*conn).Datagram() {
		t.Error("an adapter is reliable unless it says otherwise")
	}
}

func TestANumberedStepIsSentOnceThoughItIsRepeated(t *testing.T) {
	t.Parallel()
	c := join(t, answering(`snapshot({ step, me: 1, bytes: seq, rows: { players: {} } });`)+"export const transport = 'datagram';", "server.inputs=step")
	_, _ = c.Send(inputs(70, 0, 0))
	_, _ = c.Send(inputs(70, 0, 0, 0))
	for _, want := range []string{"0 70 1 ", "0 71 2 ", "0 72 3 "} {
		expect(t, c, want)
	}
	if !c.(*conn).Datagram() {
		t.Error("the transport was not passed on")
	}
}

func TestAMistakeInAnAdapterIsNamedWithItsLineOrField(t *testing.T) {
	for line, want := range map[string]string{
		`input.nothing.here;`:            "adapter.ts:4: TypeError",
		`Promise.reject(Error('later'))`: "adapter.ts:4: Error: later",
		`for (;;);`:                      "a call into the adapter did not return",
		`process.exit(0)`:                "adapter.ts:4: the adapter called process.exit(0)",
		`process.kill(process.pid, 9)`:   "the adapter's process exited",
		`try { snapshot({ ack: 1, me: 3, rows: { players: { 3: { pos: {} } } } }) } catch {}`:  "adapter.ts:4: the adapter's snapshot has no rows.players['3'].pos.x",
		`snapshot({ ack: 1, me: 3, rows: { players: { 3: player(NaN) } } })`:                   "adapter.ts:4: the adapter's snapshot has NaN for rows.players['3'].pos.x",
		`snapshot({ ack: 1, me: 3, rows: { players: { 3: player(null) } } })`:                  "has null for rows.players['3'].pos.x",
		`snapshot({ ack: 1, me: 3, rows: { players: { 3: player('1.5') } } })`:                 "has '1.5' for rows.players['3'].pos.x, which must be a number",
		`snapshot({ ack: 1, me: 3, rows: { players: { 3: { ...player(1), mode: 'fly' } } } })`: "mode",
		`snapshot({ ack: 2, me: 3, rows: { players: {} } })`:                                   "adapter.ts:4: the adapter's snapshot has the ack 2, which was never sent",
		`snapshot({ me: 3, rows: { players: {} } })`:                                           "has undefined for ack",
		`snapshot({ ack: 1, rows: { players: {} } })`:                                          "has no me",
		`snapshot({ ack: 1, me: 3, rows: { people: {} } })`:                                    "has no rows.players",
		`snapshot({ ack: 1, me: 3, rows: { players: [player(1)] } })`:                          "each record needs an id",
		`snapshot()`: "has no rows",
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			c := join(t, answering(line))
			_, _ = c.Send(inputs(1, 0))
			expect(t, c, want)
		})
	}
}

func TestAnAdapterThatCannotLoadOrConnectSaysWhy(t *testing.T) {
	for source, want := range map[string]string{
		"\nexport const connect = (;":                                  "adapter.ts:2: Unexpected",
		"export const conect = 1":                                      "must export a function named connect",
		"\nthrow new Error('no key')":                                  "adapter.ts:2: Error: no key",
		"export function connect() {}; export const transport = 'udp'": "'reliable' or 'datagram', not 'udp'",
		"export function connect() {}":                                 "connect() must return { send, close }",
		"export async function connect() {\nthrow new Error('full') }": "adapter.ts:2: Error: full",
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			p, err := load(t, source)
			if err == nil {
				_, err = p.Dial(t.Context(), adapter.Join{})
			}
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Error(err)
			}
		})
	}
}

func TestAConnectThatNeverReturnsIsNamed(t *testing.T) {
	t.Parallel()
	p, err := load(t, "export const connect = () => new Promise(() => {})")
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := p.Dial(ctx, adapter.Join{}); !errors.Is(err, context.DeadlineExceeded) || !strings.Contains(err.Error(), "adapter.ts: connect() did not return") {
		t.Error(err)
	}
}

func TestABusyAdapterLags(t *testing.T) {
	t.Parallel()
	c := join(t, answering(`for (const end = Date.now() + 300; Date.now() < end; ); snapshot({ ack: seq, me: 3, rows: { players: {} } })`))
	time.Sleep(2 * pingEvery)
	_, _ = c.Send(inputs(1, 0))
	expect(t, c, "1 0 0")
	if lag := c.(*conn).Lag(); lag < 290*time.Millisecond {
		t.Errorf("an input took 300 ms, and the lag is %v", lag)
	}
}

func TestAColyseusRoomNeedsTheProjectsClient(t *testing.T) {
	t.Parallel()
	if _, err := load(t, "", "adapter={colyseus: {room: arena}}"); err == nil || !strings.Contains(err.Error(), "npm install @colyseus/sdk") {
		t.Error(err)
	}
}
