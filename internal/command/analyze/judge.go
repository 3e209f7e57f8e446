package analyze

import (
	"cmp"
	"math"

	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// judge holds lines against each other by the rules of a run.
type judge struct {
	columns  *columns
	epsilon  world.Epsilon
	timestep float64
	// shapes are kept by the columns that two lines share.
	shapes map[uint64]*shape
}

const maxShapes = 256

// shape is a collection whose fields are some columns, in order.
type shape struct {
	layout.Tolerance
	columns []int
}

// pair is what both sides wrote about one body.
type pair struct {
	client, server *line
	*shape
	layout.Difference
}

func (j *judge) shape(shared uint64) *shape {
	if known := j.shapes[shared]; known != nil {
		return known
	}
	s, declared := &shape{}, world.Collection{Name: "bodies", Owned: true, Body: map[string]string{}}
	for column := range each(shared) {
		name := j.columns.names[column]
		s.columns = append(s.columns, column)
		declared.Fields = append(declared.Fields, world.Field{Name: name, Type: cmp.Or(j.columns.types[name], world.F64)})
		if column < layout.PoseChannels {
			declared.Body[name] = name
		} else {
			declared.State = append(declared.State, name)
		}
	}
	schema, err := layout.Compile(world.Schema{declared})
	if err != nil {
		panic(err) // Columns have distinct names, and there are 1 to 64 of them.
	}
	s.Tolerance = schema.Collections[0].Tolerance(j.epsilon, j.timestep)
	if len(j.shapes) == maxShapes {
		clear(j.shapes)
	}
	j.shapes[shared] = s
	return s
}

// compare returns nil for lines that share no field.
func (j *judge) compare(client, server *line) *pair {
	shared := client.has & server.has
	if shared == 0 {
		return nil
	}
	p := &pair{client: client, server: server, shape: j.shape(shared)}
	predicted, row := make(layout.Vector, p.Width()), make([]float64, len(p.columns))
	for field := range p.Bindings {
		b := &p.Bindings[field]
		predicted[b.Entry], row[b.Field] = client.values[p.columns[b.Field]], b.Round(server.values[p.columns[b.Field]])
	}
	p.Difference = p.Compare(predicted, row)
	return p
}

func (p *pair) step() int64 { return p.server.step }
func (p *pair) wrong() bool { return p.Fields != 0 }

// vector returns three columns of one side, with 0 for those that the sides do not share.
func (p *pair) vector(side *line, first int) (v vector) {
	for axis := range v {
		if (p.client.has&p.server.has)>>(first+axis)&1 == 1 {
			v[axis] = side.values[first+axis]
		}
	}
	return v
}

func (p *pair) predicted() vector { return p.vector(p.client, layout.X) }
func (p *pair) actual() vector    { return p.vector(p.server, layout.X) }
func (p *pair) gap() vector       { return p.predicted().minus(p.actual()) }

// speedGap is how far apart the two velocities are.
func (p *pair) speedGap() float64 {
	return p.vector(p.client, layout.VX).minus(p.vector(p.server, layout.VX)).length()
}

// slack is the widest tolerance on a position. With no position, nothing can exceed it.
func (p *pair) slack() float64 {
	if p.columns[0] > layout.Z {
		return math.Inf(1)
	}
	var widest float64
	for field, column := range p.columns {
		if column <= layout.Z {
			widest = max(widest, p.Limits[field])
		}
	}
	return widest
}

type vector [3]float64

func (a vector) minus(b vector) vector   { return vector{a[0] - b[0], a[1] - b[1], a[2] - b[2]} }
func (a vector) times(by float64) vector { return vector{a[0] * by, a[1] * by, a[2] * by} }
func (a vector) length() float64         { return math.Sqrt(a.dot(a)) }
func (a vector) dot(b vector) float64 {
	return float64(a[0]*b[0]) + float64(a[1]*b[1]) + float64(a[2]*b[2])
}
