package world

// Body is whatever a [Stepper] uses for one row. It is only ever handed back.
type Body any

// Stepper is a game's shared physics. Two steppers that get the same calls must
// give the same numbers: no randomness, clock, map order or package-level state.
//
// A stepper may also implement [IntentApplier], [StateKeeper],
// [KinematicSetter], [ProxyCuller], [Updater], [PhysicsUpdater], [Configurer] and [Saver].
type Stepper interface {
	// CreateBody makes the body of a row, or returns nil if it needs none.
	// WritePose and then WriteState follow. The record is valid during the call.
	CreateBody(collection, id string, record Record) Body
	RemoveBody(body Body)
	// ReadPose must fill all 13 channels: the buffer is reused between bodies.
	ReadPose(body Body, into *Pose)
	WritePose(body Body, pose Pose)
	// Step advances the world by dt seconds.
	Step(dt float64)
}

// IntentApplier steers bodies. It is called for each simulated body, in
// creation order, before every step, even if its collection has no intents.
type IntentApplier interface {
	ApplyIntent(collection string, body Body, record Record)
}

// StateKeeper moves a collection's state fields, so that they survive a rebase.
type StateKeeper interface {
	// ReadState sets state fields on into. A field left alone keeps its value.
	ReadState(body Body, into Record)
	WriteState(body Body, state Record)
}

// KinematicSetter is told when a body becomes a proxy: one that a client puts
// in place before every step and does not simulate.
type KinematicSetter interface {
	SetKinematic(body Body, kinematic bool)
}

// ProxyCuller makes bots cheaper, for a game whose bodies affect each other only
// at close range. A client's stepper then has a proxy only while it is in range:
// it is created as it comes near, and removed as it leaves. So no result may
// depend on the order in which proxies were created.
type ProxyCuller interface {
	// ProxyRange is the greatest distance between the positions of a proxy and a
	// simulated body, as a step begins, at which the proxy can affect that step.
	// It is asked once.
	ProxyRange() float64
}

// Updater runs once per tick on both sides, with the time since the last tick.
// It is never replayed, so it must not move predicted bodies.
type Updater interface {
	Update(dt float64)
}

// PhysicsUpdater runs on both sides between the intents and every step.
type PhysicsUpdater interface {
	PhysicsUpdate(dt float64)
}

// Configurer receives a room's [Settings] on the server before a tick's passes.
type Configurer interface {
	Configure(settings Settings)
}

// Settings are world-wide physics values that room code may change.
type Settings struct {
	// Gravity is in units per second squared.
	Gravity Vec3
	// SleepSpeed is the speed below which a body may sleep, in units per second.
	SleepSpeed float64
	// Ignores has bit b of entry a set when group a passes through group b.
	Ignores [32]uint32
}
