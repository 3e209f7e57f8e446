package plain

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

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

// The usual names, likeliest first. The empty one finds a bare x, y and z.
var (
	positionNames = []string{"position", "pos", "", "location", "loc", "translation", "origin", "center", "p"}
	velocityNames = []string{"velocity", "vel", "v", "linearvelocity", "linvel", "speed"}
)

// mapVector gives three channels to the vector at a path, or else to the first with a usual name.
func (p *plan) mapVector(key, path string, usual []string, firstChannel int) error {
	if path == "-" || path != "" && (p.mapAxes(strings.ToLower(path), firstChannel) || p.mapChannel(firstChannel, strings.ToLower(path))) {
		return nil
	}
	if path != "" {
		return fmt.Errorf("in %s, %s", key, suggest.Unknown("vector", path, paths(p.fields)))
	}
	for _, holder := range p.holders() {
		for _, name := range usual {
			if (name != "" || holder == "") && p.mapAxes(join(holder, name), firstChannel) {
				return nil
			}
		}
	}
	return nil
}

// holders are the paths of the structs that have fields, in lower case and shallowest first.
func (p *plan) holders() []string {
	holders := []string{""}
	for _, f := range p.fields {
		for i, letter := range f.path {
			if holder := strings.ToLower(f.path[:i]); letter == '.' && !slices.Contains(holders, holder) {
				holders = append(holders, holder)
			}
		}
	}
	slices.SortStableFunc(holders[1:], func(a, b string) int { return strings.Count(a, ".") - strings.Count(b, ".") })
	return holders
}

// mapAxes maps the fields that are spelled as pos.x, pos.0 or posX, and reports whether there are any.
func (p *plan) mapAxes(vector string, firstChannel int) (found bool) {
	for axis, letter := range channelNames[:velocityChannels] {
		found = p.mapChannel(firstChannel+axis, vector+"."+letter, vector+"."+strconv.Itoa(axis), vector+letter) || found
	}
	return found
}

// mapChannel maps the first free number that has one of some paths, and reports whether there is one.
func (p *plan) mapChannel(channel int, spellings ...string) bool {
	i := slices.IndexFunc(p.fields, func(f field) bool {
		isNumber := f.kind != reflect.Bool && f.kind != reflect.String && !f.half
		return isNumber && f.channel == noChannel && slices.Contains(spellings, strings.ToLower(f.path))
	})
	if i >= 0 {
		p.fields[i].channel = channel
	}
	return i >= 0
}
