package engine

// Saver is a World that may be able to go back to an earlier moment. A save stays in the
// world that made it, under a small number of the caller's choosing, until Close.
//
// Saves may be megabytes, so callers take few: they keep the calls that followed one, and
// make those again. So a restore must be exact, which the check proves.
type Saver interface {
	World
	// CanSave reports whether the game has the hooks. If not, the other methods must not be called.
	CanSave() bool
	// Save keeps the whole world, between two steps, in place of any save with that number.
	// Unless bytes is nil, the next Collect sets it to the save's size, or to 0 if that is unknown.
	Save(number int, bytes *int)
	// Restore brings back all that there was: the bodies in their slots and order, their rows and
	// pins, and the solver's own data. Bodies made since are gone. The save can be restored again.
	Restore(number int)
}

// AsSaver returns a world that can be saved, or nil.
func AsSaver(w World) Saver {
	if saver, ok := w.(Saver); ok && saver.CanSave() {
		return saver
	}
	return nil
}
