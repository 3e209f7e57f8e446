package verdict

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/report"
)

// mostUnsent is the share of one direction's datagrams that a valid run's send queues may drop.
const mostUnsent = 0.01

// weighUnsent leaves undecided each failed threshold that our own send queues
// may have failed. It returns a reason to doubt the run, if there is one.
func weighUnsent(rep *report.Report) (doubts []string) {
	inputs, inputsSent := figureOf(rep, "validity.send_queues.inputs.dropped"), figureOf(rep, "network.totals.up_sent")
	snapshots, packed := figureOf(rep, "validity.send_queues.snapshots.dropped"), figureOf(rep, "tick.snapshots.packed")
	noun := "snapshot"
	if datagrams := figureOf(rep, "tick.snapshots.datagrams"); datagrams > packed {
		packed, noun = datagrams, "snapshot datagram"
	}
	if inputs+snapshots == 0 {
		return nil
	}
	many := float64(inputs) > mostUnsent*float64(inputsSent) || float64(snapshots) > mostUnsent*float64(packed)
	spared, decisive := withoutUnsent(rep, inputs, snapshots), false
	for i, t := range rep.Thresholds {
		if t.Outcome == report.Failed && (many && worsenedByLoss(t.Path) || spared.Evaluate(t).Outcome == report.Held) {
			rep.Thresholds[i].Outcome, rep.Thresholds[i].Reason = report.Undecided, "datagrams that our own send queues dropped could change this"
			decisive = true
		}
	}
	if !many && !decisive {
		return nil
	}
	return []string{fmt.Sprintf("our own send queues dropped %s and %s that QUIC had no room for, which could change the result; "+
		"use fewer bots, a better link or --virtual", figure.Plural(inputs, "input"), figure.Plural(snapshots, noun))}
}

func figureOf(rep *report.Report, path string) int64 {
	value, _ := rep.Figure(path)
	return int64(value)
}

func worsenedByLoss(path string) bool {
	return slices.ContainsFunc([]string{"mispredictions.", "network.loss", "network.late_input"}, func(part string) bool { return strings.Contains(path, part) })
}

// withoutUnsent is the best that a run could have been, had those datagrams been sent:
// all arrive, and each input among them spares a late step and a misprediction.
func withoutUnsent(rep *report.Report, inputs, snapshots int64) *report.Report {
	sendEvery, _ := strconv.ParseInt(rep.Settings["prediction.send_every"], 10, 64)
	steps := inputs * max(sendEvery, 1)
	spare := func(n *report.Network, m *report.Mispredictions) (*report.Network, *report.Mispredictions) {
		if n != nil {
			n = new(*n)
			n.Totals.UpArrived += inputs
			n.Totals.DownArrived += snapshots
			if n.LateInputs != nil {
				n.LateInputs = new(max(0, *n.LateInputs-steps))
			}
			Derive(n, rep)
		}
		if m != nil && steps > 0 {
			m = new(*m)
			if m.Count = max(0, m.Count-steps); m.Count == 0 {
				m.Distance, m.Jump = report.Spread{}, report.Spread{}
			}
			Derive(&m.Corrections, rep)
			causes := maps.Clone(m.Causes)
			if late, listed := causes[string(cause.LateInput)]; listed {
				causes[string(cause.LateInput)] = max(0, late-steps)
			}
			m.Causes = causes
		}
		return n, m
	}
	spared := *rep
	spared.Network, spared.Mispredictions = spare(rep.Network, rep.Mispredictions)
	spared.Cohorts = map[string]*report.Cohort{}
	for name, cohort := range rep.Cohorts {
		c := *cohort
		c.Network, c.Mispredictions = spare(c.Network, c.Mispredictions)
		spared.Cohorts[name] = &c
	}
	return &spared
}
