package extern

import (
	"math/rand/v2"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/game/extern/frame"
	"simulate.example/simulate/world"
)

// remoteScript is the [engine.Script] of a behaviour in Node.
type remoteScript struct {
	host *host
	id   int
}

func (h *host) Script(name string, random *rand.Rand) engine.Script {
	h.scripts++
	request := h.begin(frame.OpenScript).U32(h.scripts).Text(name)
	writeSeed(request, random.Float64)
	request.U32(len(h.schema.Input))
	for _, intent := range h.schema.Input {
		request.Text(intent.Name).Text(string(intent.Type))
	}
	return &remoteScript{host: h, id: h.scripts}
}

// writeSeed starts a stream in Node from one of ours, since a question for each number would be slow.
func writeSeed(request *frame.Writer, random func() float64) {
	for range 4 {
		request.U32(int(random() * (1 << 31)))
	}
}

func (s *remoteScript) Decide(view *world.View, into *engine.Decision) {
	request := s.host.begin(frame.Decide).U32(s.id).U32(view.Bot).F64(float64(view.Step), float64(view.SeenStep))
	for _, rows := range [...][]world.Seen{view.Own, view.Others} {
		request.U32(len(rows))
		for i := range rows {
			row := &rows[i]
			request.U32(s.host.schema.Find(row.Collection).Index).Text(row.ID).
				F64(row.Position.X, row.Position.Y, row.Position.Z).F64(row.Record.Values...)
		}
	}
	s.host.await(awaited{decision: into})
}

func (s *remoteScript) Close() { s.host.begin(frame.CloseScript).U32(s.id) }
