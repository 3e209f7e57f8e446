package check_test

import (
	"slices"
	"strings"
	"testing"

	"simulate.example/simulate/internal/analysis/check"
	"simulate.example/simulate/internal/testkit/pile"
	"simulate.example/simulate/report"
)

func checkPile(t *testing.T, toy pile.Toy, overrides ...string) report.Check {
	t.Helper()
	result, err := check.Run(t.Context(), toy.MustGame(t, append(overrides, `check.allow=["hidden-state:solver"]`)...), check.Options{Quick: true})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func unallowed(result report.Check) []report.Finding {
	return slices.DeleteFunc(slices.Clone(result.Findings), func(f report.Finding) bool { return f.Allowed })
}

func TestARestoreMustBeExact(t *testing.T) {
	t.Parallel()
	for want, toy := range map[string]pile.Toy{"not exact: ": {ForgetsImpulses: true}, "once a body has been removed": {ForgetsRemoved: true}} {
		if found := unallowed(checkPile(t, toy)); len(found) == 0 || found[0].Kind != "inexact-restore" || !strings.Contains(found[0].Message, want) {
			t.Errorf("%+v: found %+v", toy, found)
		}
	}
}

func TestAllowingTheSolverLetsNoTimerPass(t *testing.T) {
	t.Parallel()
	if result := checkPile(t, pile.Toy{}); len(result.Findings) != 1 || len(unallowed(result)) != 0 || result.Findings[0].Variable != "solver" {
		t.Errorf("the clean pile has %+v", result.Findings)
	}
	if found := unallowed(checkPile(t, pile.Toy{}, "schema.players.state=[]")); len(found) != 1 || found[0].Variable != "cooldown" {
		t.Errorf("with an unsynced timer, found %+v", found)
	}
	if found := unallowed(checkPile(t, pile.Toy{Unsaved: true})); len(found) != 1 || found[0].Variable != "" {
		t.Errorf("nothing shows that a world without saves has only a solver's data, and yet found %+v", found)
	}
}

func TestRollbackIsTimedOnlyAsFarAsItCanBe(t *testing.T) {
	t.Parallel()
	if costs := checkPile(t, pile.Toy{}).Rollback; costs != nil {
		t.Errorf("a run that only writes rows timed %+v", costs)
	}
	if costs := checkPile(t, pile.Toy{}, "prediction.rollback=world").Rollback; costs.Bodies != 17 || *costs.SaveBytes != pile.SaveBytes || costs.WorldMs == nil {
		t.Errorf("costs = %+v", costs)
	}
	if costs := checkPile(t, pile.Toy{Unsaved: true}, "prediction.rollback=rebuild").Rollback; costs.WorldMs != nil || costs.SaveBytes != nil {
		t.Errorf("a world without saves has the costs %+v", costs)
	}
}
