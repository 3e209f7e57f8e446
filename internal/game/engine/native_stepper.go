package engine

import (
	"fmt"
	"reflect"

	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/world"
)

// checkStepper finds an optional interface that a stepper nearly implements. The
// compiler cannot, and the method would silently never be called. Names as common
// as Update are left out, since a game may have them for another purpose.
func checkStepper(stepper world.Stepper) error {
	if stepper == nil {
		return &fault.Fault{Kind: fault.Crash, Message: "the world's New returned nil; return a stepper, or leave New out for a game that only rules move"}
	}
	kind := reflect.TypeOf(stepper)
	for _, optional := range []struct {
		attempted bool
		wanted    reflect.Type
		methods   string
	}{
		{found(kind.MethodByName("ApplyIntent")), reflect.TypeFor[world.IntentApplier](), "ApplyIntent(collection string, body world.Body, record world.Record)"},
		{found(kind.MethodByName("SetKinematic")), reflect.TypeFor[world.KinematicSetter](), "SetKinematic(body world.Body, kinematic bool)"},
		{found(kind.MethodByName("ProxyRange")), reflect.TypeFor[world.ProxyCuller](), "ProxyRange() float64"},
		{
			found(kind.MethodByName("ReadState")) || found(kind.MethodByName("WriteState")), reflect.TypeFor[world.StateKeeper](),
			"both ReadState and WriteState, each of (body world.Body, record world.Record)",
		},
	} {
		if optional.attempted && !kind.Implements(optional.wanted) {
			return &fault.Fault{Kind: fault.Crash, Message: fmt.Sprintf("%v is not a %v, so it would never be called as one; give it %s", kind, optional.wanted, optional.methods)}
		}
	}
	return nil
}

func found(_ reflect.Method, ok bool) bool { return ok }
