package extern

import (
	"fmt"
	"math"

	"simulate.example/simulate/internal/game/extern/frame"
)

func (w *remoteWorld) CanSave() bool { return w.host.saves }

func (w *remoteWorld) Save(number int, bytes *int) {
	if bytes == nil {
		bytes = new(int)
	}
	w.begin(frame.Save).U32(number)
	w.host.await(awaited{savedBytes: bytes})
}

func (w *remoteWorld) Restore(number int) { w.begin(frame.Restore).U32(number) }

func readSaved(r *frame.Reader, into *int) error {
	bytes := r.F64()
	if !(bytes >= 0 && bytes <= math.MaxInt32) {
		return frame.Malformed(fmt.Sprintf("a Saved of %v bytes; send an f64 from 0 to %d", bytes, math.MaxInt32))
	}
	*into = int(bytes)
	return nil
}

// lacksSaves says how to give a world the hooks, unless it has them.
func (p *program) lacksSaves() string {
	switch {
	case p.saves:
		return ""
	case p.introduce == nil:
		return `answer Save and Restore, and put "saves": true in its description`
	}
	return "give its stepper saveWorld and restoreWorld"
}
