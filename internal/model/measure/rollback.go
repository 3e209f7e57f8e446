package measure

// Rollback counts what a bot did to take its world back, beyond writing rows to it.
type Rollback struct {
	Restores, Saves, Rebuilds int
	// Steps were run again to get from a save to a snapshot's step.
	Steps int
	// HeldBytes sums the size of the bot's saves at each restore.
	HeldBytes int
}
