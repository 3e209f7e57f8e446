package view

import (
	"slices"
	"strconv"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/report"
)

// Own returns the mispredictions of the bots' own bodies, or nil if none was judged.
func Own(m *report.Mispredictions) *report.Corrections {
	if m == nil || m.Judged == 0 && m.Count == 0 {
		return nil
	}
	return &m.Corrections
}

// Causes ranks the causes of some of a run's mispredictions, which are nil if none
// was judged. Those that are faults of the game stand out.
func Causes(r *report.Report, c *report.Corrections) Table {
	switch {
	case c == nil:
		return Table{Title: "Causes", Empty: NotMeasured}
	case r.FellBehind() && c.Count > 0:
		return Table{Title: "Causes", Empty: "Not ranked: the server fell behind."}
	case slices.Contains(r.ServerLacks, "truth") && !cause.Inferred(c.Causes):
		return Table{Title: "Causes", Empty: "Not measured: the server has its own loop."}
	case r.Validity.Starved && c.Count > 0:
		return Table{Title: "Causes", Empty: "Not ranked: the bots were starved."}
	}
	table := Table{Title: "Causes", Columns: shareColumns("cause", "count"), Empty: "Nothing was mispredicted."}
	examined := cause.Examined(c.Causes)
	if examined > 0 && examined < c.Count {
		table.Title = "Causes, of " + figure.Count(examined) + " examined"
	}
	for _, ranked := range Ranked(r, c) {
		name := text(string(ranked.Name))
		name.Cause, name.Hint = name.Text, ranked.String()
		bar := Cell{Cause: name.Text, Tone: map[cause.Owner]Tone{cause.Game: Bad, "": Faint}[ranked.Owner]}
		if ranked.Share != nil {
			bar.Bar = min(*ranked.Share, 1)
		}
		table.Rows = append(table.Rows, []Cell{name, bar, count(ranked.Count), {Text: figure.Or(ranked.Share, figure.Percent)}})
	}
	return table
}

// Ranked gives the causes of some of a run's mispredictions, with the shares and advice that its summary has.
func Ranked(r *report.Report, c *report.Corrections) []cause.Ranked {
	setting := cause.SettingOf(r.Mode == report.Traced, r.Settings)
	for _, culprit := range slices.Backward(c.Culprits) {
		setting.Variables[cause.Kind(culprit.Cause)] = culprit.Variable
	}
	return cause.Rank(c.Causes, setting)
}

// Culprits are those of a run's own mispredictions, the commonest first. A run whose causes are not ranked has none.
func Culprits(r *report.Report) []report.Culprit {
	if own := Own(r.Mispredictions); len(Causes(r, own).Rows) > 0 {
		return own.Culprits
	}
	return nil
}

// Fields ranks the fields by how often they were past epsilon.
func Fields(c *report.Corrections) Table {
	if c == nil {
		return Table{Title: "Fields past epsilon", Empty: NotMeasured}
	}
	table := Table{Title: "Fields past epsilon", Columns: shareColumns("field", "count"), Empty: "Nothing was mispredicted."}
	for _, field := range ranked(c.Fields) {
		table.Rows = append(table.Rows, shareRow(field, c.Fields[field], c.Count, ""))
	}
	return table
}

// CohortNames lists the cohorts in the order of their table.
func CohortNames(r *report.Report) []string {
	return slices.DeleteFunc(sorted(r.Cohorts), func(name string) bool { return r.Cohorts[name] == nil })
}

// Cohorts sets the cohorts side by side.
func Cohorts(r *report.Report) Table {
	table := Table{Title: "Cohorts", Empty: "The scenario has none.", Columns: slices.Concat(
		headed("cohort", "bots", "mispredicted", "distance p99", "rtt p50", "loss"), []Column{words("main cause")},
		numbers("late inputs", "count", "age p99"))}
	for _, name := range CohortNames(r) {
		cohort := r.Cohorts[name]
		rate, distance, total, cause := missing, missing, missing, Cell{}
		if c := Own(cohort.Mispredictions); c != nil {
			rate, distance, total, cause = optional(c.Rate, figure.Percent), optional(c.Distance.P99, figure.Number), count(c.Count), mainCause(r, c.Causes)
		}
		rtt, loss, late, age := missing, missing, missing, missing
		if n := cohort.Network; n != nil {
			rtt, loss = optional(n.RTTMs.P50, figure.Millis), optional(n.Loss, figure.Percent)
			late, age = optional(n.LateInputRate, figure.Percent), optional(n.SnapshotAgeMs.P99, figure.Millis)
		}
		table.Rows = append(table.Rows, []Cell{text(name), count(cohort.Bots), rate, distance, rtt, loss, cause, late, total, age})
	}
	return table
}

// WorstBots lists the bots that mispredicted most.
func WorstBots(r *report.Report) Table {
	table := Table{Title: "Worst bots", Empty: Fields(Own(r.Mispredictions)).Empty, Columns: slices.Concat(
		[]Column{words("bot"), words("cohort")}, numbers("count", "mispredicted", "max distance", "at step"),
		[]Column{words("main cause")}, numbers("late inputs", "mean rtt"))}
	for _, bot := range r.WorstBots {
		table.Rows = append(table.Rows, []Cell{
			text(strconv.Itoa(bot.Bot)), text(bot.Cohort), count(bot.Count), optional(bot.Rate, figure.Percent),
			text(figure.Number(bot.MaxDistance)), text(strconv.FormatInt(bot.WorstStep, 10)),
			mainCause(r, bot.Causes), optional(bot.LateInputs, figure.Count[int64]), optional(bot.RTTMs, figure.Millis),
		})
	}
	return table
}

// mainCause is the commonest cause among those that were examined.
func mainCause(r *report.Report, causes map[string]int64) Cell {
	if r.Validity.Starved {
		return missing
	}
	switch ranked := cause.Rank(causes, cause.Setting{}); {
	case len(ranked) == 0:
		return Cell{}
	case ranked[0].Name == cause.Unexamined:
		return Cell{Text: string(cause.Unexamined), Tone: Faint}
	default:
		return Cell{Text: figure.Clean(ranked[0].Name), Cause: figure.Clean(ranked[0].Name)}
	}
}

// Network lists what the links achieved.
func Network(r *report.Report) Table {
	return Figures(r, "Network",
		"Packets lost", "network.loss",
		"Late inputs", "network.late_inputs",
		"Round trip spent waiting on this machine", "network.own_delay_ms",
		"From input to effect, p99", "network.inputs.delay_ms.p99",
		"Input queue depth, p99", "network.inputs.queue_depth.p99",
		"Inputs that the server dropped", "network.inputs.dropped",
		"Inputs that the server repeated", "network.inputs.repeated",
		"Steps ahead of the snapshots", "network.lead_steps",
		"Bytes up per bot-second", "network.bytes_up_per_bot_second",
		"Bytes down per bot-second", "network.bytes_down_per_bot_second",
		"Bodies updated per bot-second", "network.bodies_per_bot_second",
		"Full snapshots", "tick.snapshots.full",
		"Bodies left out, stale p99", "tick.snapshots.stale_ms.p99",
		"Inputs that our queue dropped", "validity.send_queues.inputs.dropped",
		"Snapshots that our queue dropped", "validity.send_queues.snapshots.dropped")
}
