package predict

import (
	"math"

	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/model/vec"
	"simulate.example/simulate/world"
)

// maxExtrapolation is the most steps that a proxy runs on without news.
const maxExtrapolation = 60

// placeProxies tells the world where each proxy stands from now on.
func (p *Predictor) placeProxies() {
	moving := p.config.Proxies != "latest"
	for _, b := range p.inView {
		if b.slot < 0 || b.predicted || b.listedAt != p.latest && (!moving || b.currentAt != p.latest) {
			continue
		}
		if p.layPin(b); moving {
			p.movePin(b)
		}
		p.config.World.Pin(b.slot, &b.pin)
	}
}

// layPin writes the server's row over a proxy's pin.
func (p *Predictor) layPin(b *body) {
	vector, row, bindings := b.pin.Vector, b.row, b.collection.Bindings
	for i := range bindings {
		entry, value := bindings[i].Entry, row[bindings[i].Field]
		if old := vector[entry]; math.Float64bits(old) != math.Float64bits(value) {
			vector[entry] = value
			p.remember(b, entry, old)
		}
	}
}

func (p *Predictor) movePin(b *body) {
	switch p.config.Proxies {
	case "interpolated":
		lag := int64(p.config.Tuning.RenderLagTicks)
		start := b.trail.at(p.latest - lag)
		p.setMotion(b, start, vec.Scale(vec.Subtract(b.position(), start), 1/float64(max(1, lag))), p.present+1, lag)
	case "extrapolated":
		p.setMotion(b, b.position(), p.stride(b), p.latest+1, maxExtrapolation)
	}
}

// stride is how far a body moves in one step: by its velocity if the schema
// maps one, else as it last moved.
func (p *Predictor) stride(b *body) world.Vec3 {
	for _, binding := range b.collection.Bindings {
		if binding.Entry >= layout.VX && binding.Entry <= layout.VZ {
			v := b.pin.Vector
			return vec.Scale(world.Vec3{X: v[layout.VX], Y: v[layout.VY], Z: v[layout.VZ]}, p.config.Tuning.Timestep)
		}
	}
	return vec.Subtract(b.position(), b.trail.at(p.latest-1))
}

func (p *Predictor) setMotion(b *body, start, drift world.Vec3, from, span int64) {
	for axis, value := range [...]float64{start.X, start.Y, start.Z} {
		p.setPin(b, axis, value)
	}
	for i, value := range [...]float64{drift.X, drift.Y, drift.Z, float64(from), float64(span)} {
		p.setPin(b, len(b.pin.Vector)+i, value)
	}
}

func (p *Predictor) setPin(b *body, entry int, value float64) {
	if old := swapPinEntry(&b.pin, entry, value); old != value {
		p.remember(b, entry, old)
	}
}

// remember lets a case undo the change of one number of a proxy's pin.
func (p *Predictor) remember(b *body, entry int, old float64) {
	if p.config.Witness != nil {
		p.journal.Append(change{b.serial, int32(entry), old})
	}
}
