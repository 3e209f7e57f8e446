package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/report"
	"simulate.example/simulate/world"
)

// mostRounds bounds how often the check looks behind the variables that it has named.
const mostRounds = 4

// findHiddenState looks for what a rebase does not restore.
func (c *checker) findHiddenState() {
	r := c.restorer(c.session)
	fresh := r.tryFresh(c.driven())
	if fresh != nil && !c.rough {
		if channels := c.missingChannels(fresh); len(channels) > 0 {
			names := strings.Join(channels, ", ")
			f := c.add(hiddenState, fresh, "the world carries %s between steps, but the schema has no field for that: %s", names, fresh.replayed())
			f.Fix = fmt.Sprintf("Give %s a field for %s, and map it under `body`.", fresh.collection().Name, names)
			return
		}
	}
	if d := cmp.Or(r.tryUsed(c.driven()), fresh); d != nil {
		c.nameHiddenState(&unrestored{checker: c, difference: d, usedEvery: 1})
	}
}

// nameHiddenState reports the variables behind a difference. It then restores those too and
// looks again, so that one which is allowed does not hide one that is not.
func (c *checker) nameHiddenState(u *unrestored) {
	allow := c.game.Scenario.Check.Allow
	known := slices.Concat(allowedVariables(allow), c.perFrameVariables)
	if c.rough && len(known) > 0 {
		u = c.restoreWith(known, u)
	}
	for round := 1; u != nil; round++ {
		var names []string
		thorough := !c.rough && (!c.quick || !slices.Contains(allow, hiddenState))
		if thorough {
			names = u.variables()
		}
		if len(names) == 0 {
			if !thorough || !c.nameBeneathSolver(u.difference, c.namedVariables()) {
				c.addUnnamed(u.difference)
			}
			return
		}
		allAllowed := true
		for _, name := range names {
			if !withinAny(name, c.perFrameVariables) {
				c.addVariable(u.difference, name)
			}
			allAllowed = allAllowed && withinAny(name, known)
		}
		// Only a check that would pass must be sure that there is no more.
		if slices.Contains(allow, hiddenState) || !allAllowed && (c.quick || round >= mostRounds) {
			return
		}
		known = append(known, names...)
		u = c.restoreWith(known, u)
	}
}

func withinAny(name string, wholes []string) bool {
	return slices.ContainsFunc(wholes, func(whole string) bool { return engine.Within(name, whole) })
}

func (d *difference) replayed() string {
	if d.fresh {
		return fmt.Sprintf("in a new world restored to step %d, %v", d.restored, d)
	}
	return fmt.Sprintf("after a rebase to step %d and a replay, %v", d.restored, d)
}

func (c *checker) addVariable(d *difference, name string) {
	f := c.add(hiddenState, d, "the world keeps %s between steps, and a rebase does not restore it: %s", name, d.replayed())
	f.Variable = name
	if slices.Contains(d.collection().State, name) {
		f.Fix = fmt.Sprintf(c.spell("The schema has %s under `state`, so copy it in both readState and writeState."), name)
	} else {
		f.Fix = fmt.Sprintf(c.spell("Give %s a field, list that under `state`, and copy it in readState and writeState. Or work it out again at the start of each step. To live with it, put \"hidden-state:%[1]s\" in check.allow."), name)
	}
}

func (c *checker) addUnnamed(d *difference) {
	what := "a rebase does not restore"
	if d.fresh {
		what = "is not in its rows"
	}
	c.add(hiddenState, d, "the world holds something that %s: %s", what, d.replayed()).Fix += c.hiddenCandidates(d.collection())
}

// hiddenCandidates names the fields that could be what a rebase misses: those
// that nothing restores, and state that the world never hands back.
func (c *checker) hiddenCandidates(collection *layout.Collection) (advice string) {
	var loose, still []string
	for i, field := range collection.Fields {
		if at := slices.IndexFunc(collection.Bindings, func(b layout.Binding) bool { return b.Field == i }); at < 0 {
			if !slices.Contains(collection.IntentFields, i) {
				loose = append(loose, field.Name)
			}
		} else if entry := collection.Bindings[at].Entry; entry >= layout.PoseChannels && !c.changes(collection, entry, entry+1) {
			still = append(still, field.Name)
		}
	}
	if len(loose) > 0 {
		advice += fmt.Sprintf(" Fields of %s that are not under `state`: %s.", collection.Name, strings.Join(loose, ", "))
	}
	if len(still) > 0 {
		advice += fmt.Sprintf(c.spell(" These state fields never changed, so readState may not be filling them in: %s."), strings.Join(still, ", "))
	}
	return advice
}

// unrestored is a difference after a restore, and what it takes to get it again.
type unrestored struct {
	*checker
	*difference
	usedEvery int
	// given are the variables that were restored with the bodies, by step, and carried their names.
	given   map[int][]engine.Variable
	carried []string
}

// variables names the fewest variables that, restored with the bodies, remove the difference.
func (u *unrestored) variables() []string {
	var truth, held []engine.Variable
	repeat := func(s *session, last func(b *build)) *difference {
		r := u.restorer(s)
		r.usedEvery = u.usedEvery
		r.amend = func(b *build, from int) {
			if b.setVariables(u.given[from], from); from == u.restored {
				last(b)
			}
		}
		return r.again(u.difference)
	}
	recurs := u.inspecting(func(s *session) bool {
		reference := s.startAt(u.scene, u.restored)
		reference.listVariables(&truth)
		reference.close()
		return repeat(s, func(b *build) { b.listVariables(&held) }) != nil
	})
	if !recurs {
		return nil
	}
	changes := slices.DeleteFunc(engine.Changes(held, truth), func(c engine.Change) bool { return withinAny(c.Name, u.carried) })
	return u.fewestThatCure(changes, func(s *session, set []engine.Variable) bool {
		return repeat(s, func(b *build) { b.setVariables(set, u.restored) }) == nil
	})
}

// restoreWith runs the restore trials with some variables restored too, and returns what is still wrong.
// If the world cannot bear that, nothing shows that the names account for all, so the check must not pass.
func (c *checker) restoreWith(names []string, last *unrestored) (found *unrestored) {
	finished := c.inspecting(func(s *session) bool {
		r := c.restorer(s)
		var truth, held []engine.Variable
		sample := s.startAt(last.scene, last.restored)
		sample.listVariables(&truth)
		sample.close()
		if s.collect(); len(truth) == 0 {
			return false
		}
		steps := 0
		for _, sc := range c.driven() {
			steps += sc.length - sc.first
		}
		r.usedEvery = 1 + 2*steps*len(truth)/c.listed
		r.freshEvery = max(r.freshEvery, 8*r.usedEvery)
		for _, try := range []func([]*scene) *difference{r.tryUsed, r.tryFresh} {
			for _, sc := range c.driven() {
				reference, at, given := s.start(sc, world.Server), 0, map[int][]engine.Variable{}
				r.amend = func(b *build, from int) {
					reference.tickThrough(at+1, from)
					at = from
					reference.listVariables(&truth)
					b.listVariables(&held)
					s.collect()
					for _, change := range engine.Changes(held, truth) {
						if withinAny(change.Name, names) {
							given[from] = append(given[from], change.Set...)
						}
					}
					b.setVariables(given[from], from)
				}
				d := try([]*scene{sc})
				if reference.close(); d != nil {
					found = &unrestored{c, d, r.usedEvery, given, names}
					return true
				}
			}
		}
		return true
	})
	if finished {
		return found
	}
	if !slices.ContainsFunc(c.result.Findings, func(f report.Finding) bool { return f.Kind == hiddenState && !allows(c.game.Scenario.Check.Allow, f) }) {
		c.addUnnamed(last.difference)
	}
	return nil
}
