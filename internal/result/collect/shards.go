package collect

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"simulate.example/simulate/internal/result/verdict"
	"simulate.example/simulate/report"
)

// Merge makes one judged report of all the shards of a run. Its histograms are
// those that one process would have recorded, and the server's figures count
// once. It refuses missing, repeated, unfinished and mismatched shards.
func Merge(shards []*report.Report) (*report.Report, error) {
	shards, err := inShardOrder(shards)
	if err != nil {
		return nil, err
	}
	count := shards[0].Shard.Count
	if len(shards) < count {
		return nil, fmt.Errorf("%s; give every shard's folder", missing(shards, count))
	}
	var outcome verdict.Outcome
	for _, shard := range shards {
		switch shard.Verdict {
		case report.Running:
			return nil, fmt.Errorf("shard %d had not finished when its report was written", shard.Shard.Index)
		case report.Interrupted:
			outcome.Interrupted = true
		case report.Unreachable:
			outcome.Unreachable = errors.New(ending(shard))
		}
	}
	merged, err := combine(shards)
	if err != nil {
		return nil, err
	}
	// Not a refusal, since the machines' clocks may be what differs.
	if !overlap(shards) {
		merged.Validity.Doubts = append(merged.Validity.Doubts, "the shards did not run at one time, by their machines' clocks: is a folder left from an earlier run?")
	}
	if apart := windowsApart(shards); apart > merged.Progress.DurationS/10 {
		merged.Validity.Doubts = append(merged.Validity.Doubts, fmt.Sprintf(
			"the shards began to measure %.1f s apart, so the server did not have all their bots throughout; give each the same --shard-start", apart))
	}
	verdict.Judge(merged, outcome)
	return merged, nil
}

// windowsApart is the seconds between the first and the last shard to begin by its own clock.
func windowsApart(shards []*report.Report) (widest float64) {
	for _, a := range shards {
		for _, b := range shards {
			if !b.Shard.Began.IsZero() {
				widest = max(widest, a.Shard.Began.Sub(b.Shard.Began).Seconds())
			}
		}
	}
	return widest
}

// MergePartial merges what there is of a run of count shards that went wrong:
// results, last live views, or nothing. Unless the world is at fault, the report
// is inconclusive, for the given reasons and for each shard that did not finish.
func MergePartial(shards []*report.Report, count int, reasons ...string) (*report.Report, error) {
	merged := &report.Report{Mode: report.Live}
	if len(shards) > 0 {
		var err error
		if shards, err = inShardOrder(shards); err != nil {
			return nil, err
		}
		if merged, err = combine(withoutWarmups(shards)); err != nil {
			return nil, err
		}
	}
	doubts := slices.Clone(reasons)
	if len(shards) < count {
		doubts = append(doubts, missing(shards, count))
	}
	for _, shard := range shards {
		if slices.Contains([]report.Verdict{report.Running, report.Interrupted, report.Unreachable}, shard.Verdict) {
			doubts = append(doubts, ending(shard))
		}
		// A live view counts the bots that are still playing as finished.
		if shard.Verdict == report.Running {
			merged.Bots.Finished -= shard.Bots.Finished - shard.Bots.Left
		}
	}
	if len(doubts) == 0 {
		doubts = []string{"the run did not complete"}
	}
	planned, _ := strconv.Atoi(merged.Settings["bots"])
	merged.Bots.Requested = max(merged.Bots.Requested, planned)
	merged.Validity.Doubts = append(doubts, merged.Validity.Doubts...)
	verdict.Judge(merged, verdict.Outcome{})
	if merged.Verdict != report.WorldFault {
		merged.Verdict, merged.Reasons = report.Inconclusive, union(doubts, merged.Reasons)
	}
	return merged, nil
}

// MergeViews makes one live view of those that some shards have sent. Having
// no histograms, it shows the highest shard's percentiles, which bound the true ones.
func MergeViews(views []*report.Report) (*report.Report, error) {
	views, err := inShardOrder(views)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(views, func(view *report.Report) bool { return !verdict.WarmingUp(view) }) {
		views = withoutWarmups(views)
	}
	merged, err := combine(views)
	if err != nil {
		return nil, err
	}
	verdict.Assess(merged)
	return merged, nil
}

func withoutWarmups(shards []*report.Report) []*report.Report {
	shards = slices.Clone(shards)
	for i, shard := range shards {
		if verdict.WarmingUp(shard) {
			shards[i] = new(*shard)
			verdict.ForgetWarmup(shards[i])
		}
	}
	return shards
}

func ending(shard *report.Report) string {
	return fmt.Sprintf("shard %d did not finish: %s", shard.Shard.Index, cmp.Or(strings.Join(shard.Reasons, "; "), "its figures are the last that it sent"))
}

// missing names the first few absent shards.
func missing(shards []*report.Report, count int) string {
	const named = 10
	var absent []string
	for index := 0; index < count && len(absent) < named; index++ {
		if !slices.ContainsFunc(shards, func(shard *report.Report) bool { return shard.Shard.Index == index }) {
			absent = append(absent, fmt.Sprintf("%d/%d", index, count))
		}
	}
	if more := count - len(shards) - len(absent); more > 0 {
		absent = append(absent, fmt.Sprintf("and %d more", more))
	}
	if len(absent) == 1 {
		return "shard " + absent[0] + " is missing"
	}
	return "shards " + strings.Join(absent, ", ") + " are missing"
}

// inShardOrder also checks that the shards are different shares of one run.
func inShardOrder(shards []*report.Report) ([]*report.Report, error) {
	if len(shards) == 0 {
		return nil, errors.New("there are no shards to merge")
	}
	if i := slices.IndexFunc(shards, func(shard *report.Report) bool { return shard.Shard == nil }); i >= 0 {
		return nil, fmt.Errorf("%s is a whole run, and cannot be merged with shards", cmp.Or(shards[i].Dir, fmt.Sprint("report ", i+1)))
	}
	shards = slices.SortedStableFunc(slices.Values(shards), func(a, b *report.Report) int { return cmp.Compare(a.Shard.Index, b.Shard.Index) })
	for i, shard := range shards[1:] {
		if difference := mismatch(shards[0], shard); difference != "" {
			return nil, fmt.Errorf("shards %d and %d are not of one run: %s", shards[0].Shard.Index, shard.Shard.Index, difference)
		}
		if shard.Shard.Index == shards[i].Shard.Index {
			return nil, fmt.Errorf("shard %d/%d is repeated; give each shard once", shard.Shard.Index, shard.Shard.Count)
		}
	}
	return shards, nil
}

func mismatch(a, b *report.Report) string {
	left, right := identity(a), identity(b)
	for _, key := range union(slices.Sorted(maps.Keys(left)), slices.Sorted(maps.Keys(right))) {
		if left[key] != right[key] {
			return fmt.Sprintf("%.100q is %.100q in one and %.100q in the other", key, left[key], right[key])
		}
	}
	return ""
}

// identity is what the shards of one run have in common.
func identity(shard *report.Report) map[string]string {
	identity := map[string]string{
		"the number of shards": strconv.Itoa(shard.Shard.Count), "the mode": string(shard.Mode),
		"the world's build": string(shard.World.Build), "the tick's period": fmt.Sprint(shard.World.PeriodMs),
	}
	maps.Copy(identity, shard.Settings)
	// Each machine may keep the same code at another path.
	if shard.World.Build != "" {
		delete(identity, "world")
	}
	return identity
}

// union keeps the first of each text, in order.
func union(lists ...[]string) []string {
	all, seen := []string{}, map[string]bool{}
	for _, text := range slices.Concat(lists...) {
		if !seen[text] {
			all, seen[text] = append(all, text), true
		}
	}
	return all
}
