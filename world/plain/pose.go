package plain

import (
	"fmt"
	"reflect"

	"simulate.example/simulate/internal/base/inferred"
	"simulate.example/simulate/internal/base/suggest"
	"simulate.example/simulate/world"
)

// channelNames are the pose channels that a plain game maps.
var channelNames = [...]string{"x", "y", "z", "vx", "vy", "vz"}

const (
	noChannel = -1
	// velocityChannels is where they start.
	velocityChannels = 3
)

func channelsOf(p *world.Pose) [len(channelNames)]*float64 {
	return [...]*float64{&p.X, &p.Y, &p.Z, &p.VX, &p.VY, &p.VZ}
}

// mapVector gives three channels to the vector at a path, or else to the first with a usual name.
func (p *plan) mapVector(key, path string, usual []string, firstChannel int) error {
	if path == "-" {
		return nil
	}
	free := make([]string, len(p.fields))
	for i, f := range p.fields {
		if f.kind != reflect.Bool && f.kind != reflect.String && !f.half && f.channel == noChannel {
			free[i] = f.path
		}
	}
	axes, found := inferred.FindVector(free, path, usual, 0)
	if !found && path != "" {
		return fmt.Errorf("in %s, %s", key, suggest.Unknown("vector", path, paths(p.fields)))
	}
	for axis, field := range axes {
		if field >= 0 {
			p.fields[field].channel = firstChannel + axis
		}
	}
	return nil
}
