package frame

// What simulate sends to a world whose description says that it saves.
const (
	Save Kind = iota + 16
	Restore
)

// Saved answers a Save.
const Saved Kind = 137
