package analyze

import (
	"cmp"
	"fmt"
	"slices"
)

// maxReplay is the furthest that a client goes back. Beyond it, a player has begun again.
const maxReplay = 600

func (l *line) equals(other *line) bool {
	return l.has == other.has && slices.Equal(l.values, other.values)
}

// truths returns the server's lines of one body, by step. A step has one truth, but a server
// that acknowledges inputs goes on while it waits for the next, and may tell of one again.
func (a *analysis) truths(lines []*line) (map[int64][]*line, error) {
	truths := map[int64][]*line{}
	for i, l := range lines {
		earlier := truths[l.step]
		switch {
		case earlier != nil && earlier[len(earlier)-1].equals(l):
		case earlier == nil || a.client.acknowledged() && lines[i-1].step == l.step:
			truths[l.step] = append(earlier, l)
		case a.client.acknowledged():
			return nil, a.server.at(l.number, fmt.Errorf("body %q is back at %s %d, as on line %d; give a player who joins again a new name", l.body, a.server.key, l.step, earlier[0].number))
		default:
			return nil, a.server.at(l.number, fmt.Errorf("body %q at step %d differs from line %d; the server's trace, which goes second, has one truth for each, unless lines are numbered by seq and ack",
				l.body, l.step, earlier[0].number))
		}
	}
	return truths, nil
}

// firstPredictions returns the client's first line for each step of one body, in order of step.
func (a *analysis) firstPredictions(lines []*line) (firsts []*line, err error) {
	seen, newest := map[int64]*line{}, lines[0].step
	for _, l := range lines {
		if first := seen[l.step]; first == nil {
			seen[l.step], firsts, newest = l, append(firsts, l), max(newest, l.step)
		} else if newest-l.step > maxReplay && !first.equals(l) {
			return nil, a.client.at(l.number, fmt.Errorf("body %q is back at %s %d after %d, which is too far for a replay; give a player who joins again a new name", l.body, a.client.key, l.step, newest))
		}
	}
	slices.SortFunc(firsts, func(a, b *line) int { return cmp.Compare(a.step, b.step) })
	return firsts, nil
}

// corrections are those that a client logged for one body.
//
// A client does not judge its first prediction for a step, but the one that it holds when the snapshot
// comes, after the replays so far. So its corrections overlap, and only the replays tell them apart.
type corrections struct {
	at     map[int64][]correction
	logged int64
	// rebased has the steps that a replay started from. Some clients rebase on every snapshot, right or wrong.
	rebased map[int64]bool
	// rough says that some were not logged, or could not be placed.
	rough bool

	judge  *judge
	truths map[int64][]*line
	// held is the client's newest line for each step, and taken how many of a step's truths it has rebased on.
	held  map[int64]*line
	taken map[int64]int
}

// findCorrections returns nil if the body's lines have no mark and no replay.
func (j *judge) findCorrections(lines, firsts []*line, truths map[int64][]*line) *corrections {
	marks := slices.ContainsFunc(lines, func(l *line) bool { return l.corrected })
	if !marks && len(lines) == len(firsts) {
		return nil
	}
	c := &corrections{at: map[int64][]correction{}, rebased: map[int64]bool{}, judge: j, truths: truths, held: map[int64]*line{}, taken: map[int64]int{}}
	revised, logsRebases := false, c.startsWithRebases(lines)
	for i, l := range lines {
		old := c.held[l.step]
		revised = revised || old != nil && !old.equals(l)
		replays := old != nil && l.step <= lines[i-1].step
		if replays && logsRebases && truths[l.step] != nil {
			c.rebased[l.step] = true
		} else if replays {
			c.rebased[l.step-1] = true
		}
		switch {
		case l.corrected:
			c.addMarked(l, old)
		case !marks && replays:
			// A replay starts with the step after the snapshot's, or with the snapshot itself.
			if !c.add(c.held[l.step-1]) && logsRebases {
				c.add(old)
			}
		}
		c.held[l.step] = l
	}
	if !marks && !revised {
		return nil
	}
	if !marks {
		c.addUnlogged(firsts)
	}
	return c
}

// mended reports whether a replay had put a wrong first prediction right.
func (c *corrections) mended(p *pair) bool {
	last := c.judge.compare(c.held[p.step()], p.server)
	return last != nil && !last.wrong()
}

// startsWithRebases reports whether each replay starts with a line that is the server's own.
func (c *corrections) startsWithRebases(lines []*line) bool {
	for i, l := range lines[1:] {
		if l.step <= lines[i].step && c.truths[l.step] != nil && !slices.ContainsFunc(c.truths[l.step], func(truth *line) bool {
			p := c.judge.compare(l, truth)
			return p == nil || !p.wrong() && p.Distance <= p.slack()/10
		}) {
			return false
		}
	}
	return true
}

// add counts a correction if a line is past epsilon from a truth that the client has not rebased on yet.
func (c *corrections) add(held *line) bool {
	if held == nil {
		return false
	}
	step := held.step
	truths := c.truths[step]
	if taken := c.taken[step]; taken > 0 {
		held = truths[taken-1]
	}
	for i := c.taken[step]; i < len(truths); i++ {
		if p := c.judge.compare(held, truths[i]); p != nil && p.wrong() {
			c.at[step], c.taken[step] = append(c.at[step], correction{p, p.Distance}), i+1
			c.logged++
			return true
		}
	}
	return false
}

// addMarked counts a marked line, which holds the prediction or what it was corrected to.
// The client's word stands even where its tolerance is finer than ours.
func (c *corrections) addMarked(l, old *line) {
	if c.add(l) || c.add(old) {
		return
	}
	for step := l.step; step > l.step-vouchedSteps; step-- {
		held := c.held[step]
		if step == l.step {
			held = l
		}
		if held == nil || c.truths[step] == nil || c.at[step] != nil {
			continue
		}
		if p := c.judge.compare(held, c.truths[step][0]); p != nil {
			c.at[step] = []correction{{p, p.Distance}}
			c.logged++
			return
		}
	}
	c.rough = true
}

// addUnlogged counts once each run of wrong lines that no replay answers. A client
// that is no step ahead of its snapshots has nothing to replay.
func (c *corrections) addUnlogged(firsts []*line) {
	var run *pair
	answered := false
	end := func() {
		if run != nil && !answered {
			c.at[run.step()], c.rough = []correction{{run, run.Distance}}, true
		}
		run, answered = nil, false
	}
	for _, first := range firsts {
		truths := c.truths[first.step]
		if truths == nil {
			continue
		}
		answered = answered || c.at[first.step] != nil
		if p := c.judge.compare(c.held[first.step], truths[0]); p == nil || !p.wrong() {
			end()
		} else if run == nil {
			run = p
		}
	}
	// At the trace's end, the correction may still be on its way.
	if run != nil && firsts[len(firsts)-1].step-run.step() > vouchedSteps {
		end()
	}
}
