//go:build unix

package main

import (
	"fmt"
	"time"
)

var (
	moreBotsCPU    = &row{measure: "CPU of 2,000 virtual `arena` bots in one room, ten times as large", unit: " s", against: "200 bots", target: 13}
	moreBotsMemory = &row{measure: "Peak memory in that run", unit: " MB", against: "200 bots", target: 10}
	longerMemory   = &row{measure: "Peak memory of 200 virtual `arena` bots for 150 s", unit: " MB", against: "its own 15 s", target: 1.2}
)

// virtualTrial charges a virtual run its whole process, start-up included.
func virtualTrial(l *lab, bots int, floor floorRun) error {
	const duration = 10 * time.Second
	ours, err := l.virtual(nil, bots, duration)
	if err != nil {
		return err
	}
	if len(virtualCPU.ratios) == 0 {
		alone, err := l.virtual([]string{"GOMAXPROCS=1"}, bots, duration)
		if err != nil {
			return err
		}
		if alone.Digest != ours.Digest {
			return fmt.Errorf("the virtual run's digest is %s on one core and %s on all", alone.Digest, ours.Digest)
		}
		l.note("The virtual run kept %.1f cores busy, and gave the same digest on one.", ours.cpu.Seconds()/ours.wall.Seconds())
	}
	virtualCPU.add(ours.cpu.Seconds()/(virtualWarmup+duration).Seconds(), floor.cores(), floor.fullRate())
	return nil
}

func moreBotsTrial(l *lab) error {
	const duration = 3 * time.Second
	few, err := l.virtual(nil, 200, duration)
	if err != nil {
		return err
	}
	many, err := l.virtual(nil, 2000, duration, "--set", "params.size=316")
	if err != nil {
		return err
	}
	moreBotsCPU.add(many.cpu.Seconds(), few.cpu.Seconds(), true)
	moreBotsMemory.add(many.peakMB, few.peakMB, true)
	return nil
}

func longerTrial(l *lab) error {
	short, err := l.virtual(nil, 200, 15*time.Second)
	if err != nil {
		return err
	}
	long, err := l.virtual(nil, 200, 150*time.Second)
	if err != nil {
		return err
	}
	longerMemory.add(long.peakMB, short.peakMB, true)
	return nil
}
