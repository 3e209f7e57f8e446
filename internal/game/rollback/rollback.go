// Package rollback takes a client's world back to an earlier step, ahead of a rebase:
// by restoring it, or by building it anew. It knows nothing of snapshots or of judging.
package rollback

import (
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/measure"
)

// World is one that can go back. Its steps must rise, except just after Rewind.
type World interface {
	engine.World
	// Rewind goes back to the end of a step, but with today's bodies and pins.
	// The caller then writes the simulated bodies. It returns what that and any saves since the last call took.
	Rewind(step int64) measure.Rollback
	// Confirm says that no Rewind will go to an earlier step than this.
	Confirm(step int64)
}

// Open opens a client's world for a value of prediction.rollback. For rows it is the host's own, and no [World].
func Open(host engine.Host, options engine.Options, mode string) engine.World {
	switch mode {
	case "world":
		options.EveryProxy = true
		opened := host.Open(options)
		// A game without the hooks is refused as it loads, so only a failed host has none.
		if saver := engine.AsSaver(opened); saver != nil {
			return newRestored(saver)
		}
		return opened
	case "rebuild":
		return &rebuilt{World: host.Open(options), host: host, options: options}
	}
	return host.Open(options)
}
