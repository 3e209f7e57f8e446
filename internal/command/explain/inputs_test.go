package explain

import (
	"testing"

	"simulate.example/simulate/internal/model/cause"
	toys "simulate.example/simulate/internal/testkit/recordingtest"
	"simulate.example/simulate/world"
)

func TestUnevenInputsAreShownWhereTheyWere(t *testing.T) {
	newest := []string{"server.inputs=newest", "network=mobile"}
	worst(t, cause.DroppedInput, toys.Toy{}, newest, "input dropped", "The server ran no step for an input", "queue and apply each")
	worst(t, cause.RepeatedInput, toys.Toy{}, newest, "with no new input", "The server ran a step")
}

func TestAShoveIsFoundUnderAQueue(t *testing.T) {
	shoved := toys.Toy{Rules: toys.Before(100, func(row world.Row) { row.Set("x", row.Get("x")+1) })}
	if s := worst(t, cause.ServerWrite, shoved, []string{"server.inputs=queue", "network=mobile"}, "wrote x"); s.Distance < 0.999 || s.Distance > 1.001 {
		t.Errorf("the distance is %v", s.Distance)
	}
}
