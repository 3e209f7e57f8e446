package run_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"simulate.example/simulate/internal/analysis/check"
	"simulate.example/simulate/internal/command/replay"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/internal/testkit/recordingtest"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// gun is one side's weapon. It fires every 20 steps, and a shell flies for 10.
type gun struct {
	jammed bool
	muzzle float64 // where a shell starts, from its gunner
	wind   float64 // how far a shell drifts in a step
	longer float64 // steps added to a shell's flight
	// kick is how far a shell that ends pushes the gunners, for each unit that it is from them.
	kick float64
	// splits has a shell leave two fragments, and aimed has a gunner fire only while it steers.
	splits, aimed bool
	// tracks adds where the other gunners are to a shell's speed, and recoil the shots so far, which no row holds.
	tracks, recoil float64
	// forgets keeps a shell's age out of its state.
	forgets bool
}

type gunnery struct {
	client, server gun
	rules          func() world.Rules
}

type piece struct {
	pose         world.Pose
	kind, player string
	clock, steer float64
	shots        float64
	proxy        bool
}

type battery struct {
	gun
	rows   world.Rows
	pieces []*piece
}

func (b *battery) CreateBody(collection, id string, _ world.Record) world.Body {
	player, _, _ := strings.Cut(id, "@")
	b.pieces = append(b.pieces, &piece{kind: collection, player: player})
	return b.pieces[len(b.pieces)-1]
}

func (b *battery) RemoveBody(body world.Body) {
	b.pieces = slices.DeleteFunc(b.pieces, func(p *piece) bool { return p == body })
}
func (b *battery) ReadPose(body world.Body, into *world.Pose) { *into = body.(*piece).pose }
func (b *battery) WritePose(body world.Body, pose world.Pose) { body.(*piece).pose = pose }
func (b *battery) SetKinematic(body world.Body, proxy bool)   { body.(*piece).proxy = proxy }

func (b *battery) ReadState(body world.Body, into world.Record) {
	if p := body.(*piece); p.kind == "gunners" || !b.forgets {
		into.Set("clock", p.clock)
	}
}

func (b *battery) WriteState(body world.Body, from world.Record) {
	if p := body.(*piece); p.kind == "gunners" || !b.forgets {
		p.clock = from.Get("clock")
	}
}

func (b *battery) ApplyIntent(collection string, body world.Body, record world.Record) {
	if collection == "gunners" {
		body.(*piece).steer = record.Get("steer")
	}
}

func (b *battery) Step(dt float64) {
	for _, p := range b.pieces {
		if p.proxy {
			continue
		}
		p.clock++
		if p.pose.X += (p.pose.VX + 6*p.steer) * dt; p.kind != "gunners" {
			b.fly(p)
		} else if p.clock >= 20 {
			if p.clock = 0; !b.jammed && (p.steer != 0 || !b.aimed) {
				b.rows.Add(p, "shells", map[string]float64{"x": p.pose.X + b.muzzle, "vx": 30 + 10*p.steer + b.aim(p)})
			}
		}
	}
}

func (b *battery) aim(gunner *piece) (speed float64) {
	for _, p := range b.pieces {
		if p.kind == "gunners" && p != gunner {
			speed += b.tracks * p.pose.X
		}
	}
	gunner.shots++
	return speed + b.recoil*gunner.shots
}

func (b *battery) fly(shell *piece) {
	if shell.pose.X += b.wind; shell.clock < 10+b.longer {
		return
	}
	b.rows.Remove(shell)
	for _, p := range b.pieces {
		if p.kind == "gunners" && p.player == shell.player {
			p.pose.X += b.kick * (p.pose.X - shell.pose.X)
		}
	}
	if b.splits && shell.kind == "shells" {
		b.rows.Add(shell, "fragments", map[string]float64{"x": shell.pose.X, "vx": 3})
		b.rows.Add(shell, "fragments", map[string]float64{"x": shell.pose.X, "vx": -3})
	}
}

// game has 4 bots and a window of 180 steps, in which each fires 9 times.
func (g gunnery) game(t *testing.T, overrides ...string) *game.Game {
	t.Helper()
	const moving = "fields: {x: f32, vx: f32, clock: u8}, body: {x: x, vx: vx}, state: [clock]"
	scenario, err := scenarios.Parse("gunnery.yaml", []byte(`
world: gunnery
bots: 4
ramp: 0s
warmup: 1s
duration: 3s
network: {rtt: 100ms}
server: {snapshot_every: 1}
behavior: {steer: {choose: [-1, 0, 1], every: 200ms}}
schema:
  gunners: {owned: true, fields: {x: f32, clock: u8, steer: i8}, body: {x: x}, state: [clock], intents: [steer]}
  shells: {spawnable: true, `+moving+`}
  fragments: {spawnable: true, `+moving+"}\n"), overrides...)
	recordingtest.Must(t, err)
	definition := &world.Definition{Name: "gunnery", New: func(context world.Context) world.Stepper {
		if context.Side == world.Server {
			return &battery{gun: g.server, rows: context.Rows}
		}
		return &battery{gun: g.client, rows: context.Rows}
	}}
	if g.rules != nil {
		definition.Rules = func(world.Context) world.Rules { return g.rules() }
	}
	resolved, err := game.Resolve(scenario, game.FromGo(definition, nil))
	recordingtest.Must(t, err)
	return resolved
}

func (g gunnery) play(t *testing.T, overrides ...string) *report.Report {
	t.Helper()
	rep, err := run.Virtual(t.Context(), g.game(t, overrides...), run.Options{Checked: &report.Check{}})
	recordingtest.Must(t, err)
	if rep.Mispredictions == nil || rep.Mispredictions.Spawns == nil {
		t.Fatalf("no spawns were measured: %s %v %+v", rep.Verdict, rep.Reasons, rep.Check)
	}
	return rep
}

func alike(g gun) gunnery { return gunnery{client: g, server: g} }

func TestSpawnsAreMatchedAndJudged(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		gunnery
		overrides []string
		// want is made, removed (each both, client only, server only), and the mispredicted of the judged.
		want string
	}{
		"clean":                        {want: "{36 0 0} {36 0 0} 0/360"},
		"clean through every replay":   {overrides: []string{"prediction.rebase=always"}, want: "{36 0 0} {36 0 0} 0/360"},
		"clean out of others' view":    {overrides: []string{"server.visible_bodies=1"}, want: "{36 0 0} {36 0 0} 0/360"},
		"clean through a wake":         {overrides: []string{"events=[{at: 1s, wake: true}]"}, want: "{36 0 0} {36 0 0} 0/360"},
		"clean with every other sent":  {overrides: []string{"server.snapshot_every=2"}, want: "{36 0 0} {36 0 0} 0/180"},
		"clean when shells make more":  {gunnery: alike(gun{splits: true}), overrides: []string{"prediction.rebase=always"}, want: "{108 0 0} {108 0 0} 0/1080"},
		"the server's gun is jammed":   {gunnery: gunnery{server: gun{jammed: true}}, want: "{0 36 0} {0 0 0} 0/0"},
		"the client's gun is jammed":   {gunnery: gunnery{client: gun{jammed: true}}, want: "{0 0 36} {36 0 0} 0/324"},
		"the server's shells fly on":   {gunnery: gunnery{server: gun{longer: 3}}, want: "{36 0 0} {0 36 0} 0/360"},
		"the client's shells fly on":   {gunnery: gunnery{client: gun{longer: 3}}, want: "{36 0 0} {0 0 36} 0/360"},
		"the server's muzzle is ahead": {gunnery: gunnery{server: gun{muzzle: 0.5}}, want: "{36 0 0} {36 0 0} 36/360"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := c.play(t, c.overrides...).Mispredictions
			s := m.Spawns
			if got := fmt.Sprintf("%v %v %d/%d", s.Made, s.Removed, s.Count, s.Judged); got != c.want || s.Withdrawn+s.Unjudged+m.Count+m.Others.Count != 0 {
				t.Errorf("got %s, want %s; %+v, and %d of the gunners", got, c.want, s, m.Count)
			}
			if s.Count > 0 && (*s.Distance.Max < 0.499 || *s.Distance.Max > 0.501 || s.Fields["x"] != 36) {
				t.Errorf("distance %v, fields %v", *s.Distance.Max, s.Fields)
			}
			if clean := strings.HasPrefix(name, "clean") && !strings.Contains(fmt.Sprint(c.overrides), "always"); clean && *m.Replayed != 0 {
				t.Errorf("%d steps were replayed", *m.Replayed)
			}
		})
	}
}

func TestSpawnsThatNoSnapshotShowsAreNotBlamed(t *testing.T) {
	t.Parallel()
	s := alike(gun{longer: -9}).play(t, "server.snapshot_every=3").Mispredictions.Spawns
	if s.Made != (report.Sides{Both: 12}) || s.Unjudged != 24 {
		t.Errorf("%+v", s)
	}
}

// stun sets every gunner's clock back, two steps before each would fire once in the window.
func stun() world.Rules {
	return world.Rules{PhysicsUpdate: func(room world.Room, _ float64) {
		for _, row := range room.Rows("gunners") {
			if room.Step() >= 120 && room.Step() < 140 && row.Get("clock") == 18 {
				row.Set("clock", 0)
			}
		}
	}}
}

func TestAShotThatAReplayTakesBackIsWithdrawn(t *testing.T) {
	t.Parallel()
	if s := (gunnery{rules: stun}).play(t).Mispredictions.Spawns; s.Withdrawn != 4 || s.Made.ClientOnly+s.Made.ServerOnly != 0 {
		t.Errorf("%+v", s)
	}
}

func TestTheRemovalOfOthersRowsIsPredicted(t *testing.T) {
	t.Parallel()
	// Each bot also predicts the shells of the other three.
	m := gunnery{}.play(t, "schema.shells.predicted=true").Mispredictions
	if m.Spawns.Removed != (report.Sides{Both: 144}) || m.Others.Count != 0 || m.Others.Judged == 0 {
		t.Errorf("%+v, %+v", m.Spawns, m.Others)
	}
	if s := (gunnery{server: gun{longer: 3}}).play(t, "schema.shells.predicted=true").Mispredictions.Spawns; s.Removed != (report.Sides{ClientOnly: 144}) {
		t.Errorf("%+v", s)
	}
}

func TestCausesHoldWhenShellsPushTheirGunner(t *testing.T) {
	t.Parallel()
	rockets := gun{kick: 0.2, aimed: true, splits: true}
	shove := func() world.Rules {
		return world.Rules{PhysicsUpdate: func(room world.Room, _ float64) {
			for _, row := range room.Rows("gunners") {
				if room.Step()%37 == 0 {
					row.Set("x", row.Get("x")+1)
				}
			}
		}}
	}
	for cause, rep := range map[string]*report.Report{
		"":             alike(rockets).play(t),
		"server-write": gunnery{rockets, rockets, shove}.play(t),
		"late-input":   alike(rockets).play(t, "network.loss=25%", "prediction.input_redundancy=1", "duration=10s"),
	} {
		m := rep.Mispredictions
		if (m.Count > 0) != (cause != "") || m.Causes[cause] != m.Count {
			t.Errorf("want only %q; got %d: %v %v", cause, m.Count, m.Causes, m.Mixed)
		}
	}
}

func TestMispredictedSpawnsGetTheirCauses(t *testing.T) {
	t.Parallel()
	nudge := func(collection string, clock float64) func() world.Rules {
		return func() world.Rules {
			return world.Rules{PhysicsUpdate: func(room world.Room, _ float64) {
				for _, row := range room.Rows(collection) {
					if row.Get("clock") == clock {
						row.Set("x", row.Get("x")+1)
					}
				}
			}}
		}
	}
	for name, c := range map[string]struct {
		gunnery
		overrides      []string
		cause, culprit string
	}{
		"clean":                       {gunnery: alike(gun{wind: 0.1, muzzle: 1, splits: true})},
		"a wind in flight":            {gunnery{server: gun{wind: 0.1}}, nil, "server-only", "x of shells/* parts first"},
		"a muzzle that is ahead":      {gunnery{server: gun{muzzle: 0.5}}, nil, "server-only", "makes shells/* with another x"},
		"a shell that is written":     {gunnery{rules: nudge("shells", 4)}, nil, "server-write", "writes x of shells/*"},
		"a new shell that is written": {gunnery{rules: nudge("shells", 0)}, nil, "server-write", "writes x of shells/*"},
		"a gunner moved as it fires":  {gunnery{rules: nudge("gunners", 19)}, nil, "server-write", ""},
		"a late input as it fires":    {gunnery{}, []string{"network.loss=25%", "prediction.input_redundancy=1", "duration=10s", "behavior.steer.every=20ms"}, "late-input", "had not reached"},
		"an aim at other gunners":     {alike(gun{tracks: 3}), nil, "other-body", ""},
		"a recoil that is not sent":   {alike(gun{recoil: 2}), []string{"prediction.rebase=always"}, "hidden-state", ""},
		"a client's step of its own":  {gunnery{}, []string{"prediction.timestep=20ms"}, "timestep", "the client steps 20 ms"},
		"a muzzle within the epsilon": {gunnery: gunnery{server: gun{muzzle: 0.001}}},
	} {
		for _, every := range []string{"1", "3"} {
			t.Run(name+"/"+every, func(t *testing.T) {
				t.Parallel()
				m := c.play(t, append([]string{"server.snapshot_every=" + every}, c.overrides...)...).Mispredictions
				s := m.Spawns
				if (s.Count > 0) != (c.cause != "") || s.Causes[c.cause] != s.Count || len(m.Others.Culprits) > 0 {
					t.Errorf("want only %q; got %d: %v", c.cause, s.Count, s.Causes)
				}
				if c.culprit != "" && (len(s.Culprits) == 0 || !strings.Contains(s.Culprits[0].Message, c.culprit)) {
					t.Errorf("want %q; got %+v", c.culprit, s.Culprits)
				}
			})
		}
	}
}

func TestCheckTriesSpawns(t *testing.T) {
	t.Parallel()
	hashes := map[report.Text]bool{}
	for want, g := range map[string]gunnery{
		"":                                     alike(gun{kick: 0.2, splits: true}),
		" ":                                    alike(gun{kick: 0.2, splits: true, muzzle: 1}),
		"shells/p0@20 was not made":            {client: gun{jammed: true}},
		"x of shells/p0@20 was 1 instead of 0": {client: gun{muzzle: 1}},
		"shells/p0@20 was kept":                {client: gun{longer: 1}},
		"hidden-state: ":                       alike(gun{forgets: true}),
	} {
		result, err := check.Run(t.Context(), g.game(t, "server.room_size=2"), check.Options{Quick: true})
		recordingtest.Must(t, err)
		var got string
		for _, finding := range result.Findings {
			got += finding.Kind + ": " + finding.Message
		}
		if want = strings.TrimSpace(want); !strings.Contains(got, want) || want == "" && (got != "" || hashes[result.Hash]) {
			t.Errorf("got %q with hash %s, want %q", got, result.Hash, want)
		}
		hashes[result.Hash] = true
	}
}

func TestAReplayHoldsSpawnsToTheRecording(t *testing.T) {
	t.Parallel()
	file := recordingtest.Record(t, alike(gun{splits: true}).game(t, "events=[{at: 1s, stall: 200ms}, {at: 2s, wake: true}]"), run.Options{})
	for want, today := range map[string]gun{
		"PASS":                               {splits: true},
		"shells (exists) recorded 1 today 0": {splits: true, jammed: true},
		"shells (exists) recorded 0 today 1": {splits: true, longer: 1},
		"shells x recorded":                  {splits: true, muzzle: 1},
		"fragments (exists) recorded 1":      {},
	} {
		result, err := replay.Run(t.Context(), alike(today).game(t), recordingtest.Open(t, file))
		recordingtest.Must(t, err)
		var got bytes.Buffer
		if d := result.Difference; d != nil {
			fmt.Fprintln(&got, strings.Split(d.Body, "/")[0], d.Field, "recorded", d.Expected, "today", d.Actual)
		}
		recordingtest.Must(t, result.WriteText(&got))
		if !strings.HasPrefix(got.String(), want) {
			t.Errorf("got %s\nwant %s", &got, want)
		}
	}
}
