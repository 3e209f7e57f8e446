//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

var (
	adapterLag = &row{measure: "Bot lag at p99, 200 bots through the TypeScript adapter of `examples/queue`", unit: " ticks", target: 1}
	// Our bots run the same client, and then predict and judge, so they cannot cost less.
	adapterCPU = &row{measure: "Bots' CPU per bot-second, 200 bots in the rooms of `examples/colyseus`", unit: " ms", against: "Colyseus", target: 3}
)

// adapterTrial plays the two examples that need no Go, and sets Colyseus's own clients against the same server.
func adapterTrial(l *lab) error {
	const bots = 200
	for _, folder := range []string{"examples/queue", "examples/colyseus", "bench/colyseus"} {
		if err := l.installPackages(folder); err != nil {
			return err
		}
	}
	queue, err := l.example("queue", bots)
	if err != nil {
		return err
	}
	adapterLag.add(figure(queue.Validity.BotLagMs.P99)/queue.World.PeriodMs, 0, queue.Bots.Finished == bots)
	ours, err := l.example("colyseus", bots, "--set", "network=none")
	if err != nil {
		return err
	}
	done, err := l.execute(nil, "node", "bench/colyseus/rooms.js", strconv.Itoa(bots), fmt.Sprint(l.window.Seconds()))
	if err != nil {
		return err
	}
	var peer peerRun
	if err := json.Unmarshal(done.output, &peer); err != nil {
		return err
	}
	adapterCPU.add(figure(ours.Cost.BotsCPUS)*1000/bots/ours.Progress.MeasuredS, peer.CPUMs, ours.Validity.OK && peer.FullRate)
	l.noteOnce("Both examples have rooms of 10 at 30 Hz, and their server shares the machine. Through the adapter our bots took %.0f MB, and predicted and judged. "+
		"Colyseus's own clients (Node %s) took %.0f MB, and did neither.", figure(ours.Cost.BotsRSSMB), peer.Node, peer.RSSMB)
	return nil
}

func (l *lab) example(name string, bots int, flags ...string) (simulation, error) {
	s, err := l.simulate(nil, filepath.Join("examples", name, "scenario.yaml"), bots, l.window, flags...)
	if err == nil && (s.Cost == nil || s.Validity.BotLagMs == nil) {
		err = fmt.Errorf("examples/%s measured nothing: %s", name, strings.Join(s.Reasons, "; "))
	}
	return s, err
}

// installPackages runs npm in a folder of the repository, the first time.
func (l *lab) installPackages(folder string) error {
	if _, err := os.Stat(filepath.Join(l.root, folder, "node_modules")); err == nil {
		return nil
	}
	progress("installing the packages of %s", folder)
	_, err := l.execute(nil, "npm", "ci", "--prefix", folder, "--no-audit", "--no-fund", "--ignore-scripts")
	return err
}
