package scenarios

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"simulate.example/simulate/world"
)

var presets = map[string]Network{
	"none":      {},
	"lan":       {RTT: 2 * time.Millisecond},
	"broadband": {RTT: 30 * time.Millisecond, Jitter: 4 * time.Millisecond, Loss: 0.001},
	"wifi":      {RTT: 50 * time.Millisecond, Jitter: 15 * time.Millisecond, Loss: 0.01, Burst: 2},
	"mobile":    {RTT: 120 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 0.02, Burst: 3},
}

// keys are those that the scenario and each cohort have alike.
func (p *Play) keys() []key {
	return []key{
		{"network", p.Network.shape(), "Each bot's link: a preset or its own figures. Default: unimpaired."},
		{"behavior", p.Behavior.shape(), "A pattern for each intent, one of the world's behaviours, or a .ts or .js file."},
		{"prediction", p.Prediction.shape(), "How bots predict. Each key overrides the world's export."},
		{"predict", boolean(&p.Predict), "False for bots that only interpolate."},
	}
}

func (w *Network) shape() shape {
	var name string
	preset := choice(&name, "preset", slices.Sorted(maps.Keys(presets))...).then(func(*node) { *w = presets[name] })
	return section(
		key{"preset", preset, "The figures that the other keys start from."},
		key{"rtt", duration(&w.RTT, 0, 10*time.Second), "The added round trip."},
		key{"jitter", duration(&w.Jitter, 0, 10*time.Second), "How far the round trip varies either way."},
		key{"loss", fraction(&w.Loss), "The share of packets lost in each direction."},
		key{"burst", number(&w.Burst, 0, 10_000), "The mean run of lost packets. Default: independent losses."},
		key{"reorder", fraction(&w.Reorder), "The share of packets that later ones overtake."},
	).orShort(preset)
}

func (p *Prediction) shape() shape {
	bodies := func(count *int) shape { return integer(count, 1, maxRows) }
	halfLife := func(span *time.Duration) shape { return duration(span, 0, time.Minute) }
	lag := func(ticks *int) shape { return integer(ticks, 0, 240) }
	return section(
		key{"epsilon", epsilon(&p.Epsilon), "How far a prediction may be off and still match: a number, or one for each channel or field."},
		key{"max_predicted_bodies", optional(&p.MaxPredictedBodies, bodies), "The most bodies that a bot simulates, its own included."},
		key{"rebase", choice(&p.Rebase, "policy", "on-mismatch", "always"), "When a bot rebases and replays."},
		key{"rollback", choice(&p.Rollback, "way to roll back", "rows", "world", "rebuild").shownIf(p.Rollback == "world" || p.Rollback == "rebuild"),
			"What a rebase starts from: the world as it is, the bot's own world as saved at that step, or a fresh one. Default: rows."},
		key{"proxies", choice(&p.Proxies, "policy", "latest", "interpolated", "extrapolated"), "Where a proxy stands."},
		key{"timestep", timestep(&p.Timestep), "The dt that a client passes to its step, such as 17ms or 1/60. Default: the server's."},
		key{"input_redundancy", integer(&p.InputRedundancy, 1, 32), "How many of the latest inputs each packet carries."},
		key{"input_margin", integer(&p.InputMargin, 0, 60), "How many steps early an input aims to arrive."},
		key{"send_every", integer(&p.SendEvery, 1, 30), "Ticks between a client's packets."},
		key{"frame_rate", number(&p.FrameRate, 1, 1000).shownIf(p.FrameRate != 0), "Frames a second: each samples input once, and runs the steps that are due. Default: one in each tick."},
		key{"smoothing_half_life", optional(&p.SmoothingHalfLife, halfLife), "The time in which half of a correction fades on screen."},
		key{"smoothing_snap_units", optional(&p.SmoothingSnapUnits, distance), "The distance past which a correction is shown at once."},
		key{"render_lag_ticks", optional(&p.RenderLagTicks, lag), "How far behind the latest snapshot other bodies are drawn."},
	)
}

// epsilon replaces the inherited one if it has a default, and else adds to it.
func epsilon(e *world.Epsilon) shape {
	var all float64
	keyed := dictionary(e, distance).atMost(maxEntries)
	add := keyed.read
	keyed.read = func(n *node) {
		if n.child("default") != nil {
			*e = nil
		}
		add(n)
	}
	return keyed.orShort(distance(&all).then(func(*node) { *e = world.Epsilon{"default": all} }))
}

func (b *Behavior) shape() shape {
	script := text(&b.Script).then(func(*node) { b.Intents = nil })
	both := dictionary(&b.Intents, (*Pattern).shape).atMost(maxEntries).then(func(n *node) {
		if n.isMapping() {
			b.Script = ""
		}
	}).orShort(script)
	if b.Script != "" {
		both.show = script.show
	}
	return both
}

func (p *Pattern) shape() shape {
	var constant float64
	item := func(value *float64) shape {
		return numberOrWord(value, func(n *node) {
			if p.Words == nil {
				p.Words = map[int]string{}
			}
			p.Words[len(p.Choose)] = n.scalar()
		})
	}
	choose := list(&p.Choose, item).atMost(maxEntries)
	showNumbers := choose.show
	choose.show = func(path string, into map[string]string) {
		showNumbers(path, into)
		for i, word := range p.Words {
			into[join(path, strconv.Itoa(i))] = word
		}
	}
	return section(
		key{"choose", choose, "Values to pick from: numbers, names, true or false."},
		key{"between", optional(&p.Between, span), "The least and greatest value to draw."},
		key{"press", duration(&p.Press, time.Microsecond, maxTime).shownIf(p.Press > 0), "How long the intent is 1 in each period."},
		key{"seek", optional(&p.Seek, (*Seek).shape), "A coordinate to steer toward, such as {x: 0}."},
		key{"every", duration(&p.Every, time.Millisecond, maxTime).shownIf(p.Every > 0), "The period. Default: varied."},
	).then(p.complete).orShort(item(&constant).then(func(*node) { p.Choose = []float64{constant} }))
}

func (p *Pattern) complete(n *node) {
	n.exactlyOne("choose", "between", "press", "seek")
	switch {
	case p.Seek != nil && p.Every > 0:
		n.child("every").fail("seek steers at every tick; remove this key")
	case n.child("choose") != nil && len(p.Choose) == 0:
		n.child("choose").fail("is empty; list the values, such as [-1, 0, 1]")
	case p.Every > 0 && p.Press > p.Every:
		n.child("press").fail("%v is longer than every (%v); shorten it, or write the constant 1", p.Press, p.Every)
	}
}

func (s *Seek) shape() shape {
	var keys []key
	for _, axis := range []string{"x", "y", "z"} {
		target := anyNumber(&s.Target).shownIf(s.Axis == axis).then(func(*node) { s.Axis = axis })
		keys = append(keys, key{axis, target, "The " + axis + " to steer toward."})
	}
	return section(keys...).then(func(n *node) { n.exactlyOne("x", "y", "z") })
}

func span(r *world.Range) shape {
	ends := []float64{r.Min, r.Max}
	pair := list(&ends, anyNumber).then(func(n *node) {
		if len(ends) != 2 || ends[0] > ends[1] {
			n.fail("write the least and then the greatest value, such as [-1, 1]")
			return
		}
		r.Min, r.Max = ends[0], ends[1]
	})
	pair.schema = func() object {
		return object{"type": "array", "items": object{"type": "number"}, "minItems": 2, "maxItems": 2}
	}
	return pair
}
