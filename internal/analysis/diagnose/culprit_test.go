package diagnose

import (
	"testing"

	"simulate.example/simulate/internal/model/layout"
)

func TestRowsThatStepsMakeAreCountedTogether(t *testing.T) {
	var bullets layout.Collection
	bullets.Name, bullets.Spawnable = "bullets", true
	for id, want := range map[string]string{"p0@317": "bullets/*", "p1@9.2": "bullets/*", "3": "bullets/3"} {
		if c := culpritIn(&bullets, id, ""); c.General().Body != want || c.Body != "bullets/"+id {
			t.Errorf("%s is counted as %s", c.Body, c.General().Body)
		}
	}
}
