//go:build unix

package main

import (
	"errors"
	"runtime"
)

var (
	botCPU        = &row{measure: "Bots' CPU per bot-second, 160 `runner` bots that see every body", unit: " ms", against: "Colyseus", target: 0.5}
	botMemory     = &row{measure: "Bots' memory in that run", unit: " MB", against: "Colyseus", target: 0.5}
	mostBots      = &row{measure: "Most `runner` bots in a valid run with under 1% overruns", against: "Colyseus", target: 2, atLeast: true}
	arenaCPU      = &row{measure: "Total CPU, 200 `arena` bots", unit: " cores", against: "floor", target: 1.15}
	arenaLateness = &row{measure: "Tick lateness at p99 in that run", unit: " ms", against: "floor", target: 2}
	virtualCPU    = &row{measure: "CPU per simulated second of that run, virtual", unit: " s", against: "floor", target: 0.2}
)

// peerTrial compares the bots' cost. Colyseus gets the fewest processes that
// keep up, since each one costs memory. It has no link model, so ours is off too.
func peerTrial(l *lab) error {
	const bots = 160
	ours, err := l.live("runner", bots, "--set", "server.visible_bodies=0", "--set", "network=none")
	if err != nil {
		return err
	}
	if err := ours.measured(); err != nil {
		return err
	}
	peer, err := l.colyseus(bots, l.peerProcesses)
	if err == nil && !peer.FullRate && l.peerProcesses == 1 {
		l.peerProcesses = 2
		peer, err = l.colyseus(bots, l.peerProcesses)
	}
	if err != nil {
		return err
	}
	trusted := ours.Validity.OK && peer.FullRate
	botCPU.add(figure(ours.Cost.BotsCPUS)*1000/bots/ours.Progress.MeasuredS, peer.CPUMs, trusted)
	botMemory.add(figure(ours.Cost.BotsRSSMB), peer.RSSMB, trusted)
	l.noteOnce("Seeing every body, a `runner` bot was sent %.0f body updates a second: a snapshot is one datagram, and bodies take turns. "+
		"A Colyseus bot (Node %s, bot processes: %d) was sent %d, over unencrypted WebSocket, and predicts nothing.",
		figure(ours.Network.BodiesPerBotSecond), peer.Node, l.peerProcesses, bots*30)
	return nil
}

// mostTrial searches for the most bots that each side holds, taking turns.
func mostTrial(l *lab) error {
	oursHold := func(bots int) (bool, error) {
		s, err := l.live("runner", bots, "--set", "network=none")
		return err == nil && s.Validity.OK && s.Tick != nil && figure(s.Tick.OverrunRate) < 0.01, err
	}
	peerHolds := func(bots int) (bool, error) {
		p, err := l.colyseus(bots, max(2, runtime.NumCPU()-1))
		return p.FullRate, err
	}
	ours, peer := newSearch(l.oursHeld), newSearch(l.peerHeld)
	for !ours.done() || !peer.done() {
		if err := errors.Join(ours.step(oursHold), peer.step(peerHolds)); err != nil {
			return err
		}
	}
	l.oursHeld, l.peerHeld = ours.held, peer.held
	mostBots.add(float64(ours.held), float64(peer.held), true)
	l.note("The most bots are found to within 10%%. There, `runner` bots are sent the nearest 32 bodies, its default, and Colyseus's bots every body.")
	return nil
}

// arenaTrial compares a live and a virtual run with the floor, which is given
// the live run's mean datagram sizes.
func arenaTrial(l *lab) error {
	const bots = 200
	ours, err := l.live("arena", bots)
	if err != nil {
		return err
	}
	if err := ours.measured(); err != nil {
		return err
	}
	traffic := ours.Network.Totals
	up, down := int(traffic.BytesUp/max(traffic.UpSent, 1)), int(traffic.BytesDown/traffic.DownArrived)
	floor, err := l.floor(bots, up, down)
	if err != nil {
		return err
	}
	trusted := ours.Validity.OK && floor.fullRate()
	arenaCPU.add((figure(ours.Cost.BotsCPUS)+figure(ours.Cost.ServerCPUS))/ours.Progress.MeasuredS, floor.cores(), trusted)
	arenaLateness.add(figure(ours.Tick.LateMs.P99), floor.Server.LateP99, trusted)
	l.noteOnce("The floor moved %d bytes up at 60 Hz and %d down at 30 Hz, with no added delay or loss, and with the same runtime settings.", up, down)
	return virtualTrial(l, bots, floor)
}
