//go:build unix

package main

import (
	"os"
	"runtime/pprof"
	"slices"
	"syscall"
	"time"
)

// usage is one side's figures over the measured window.
type usage struct {
	Cores float64 `json:"cores"`
	// LateP99 is how long after its deadline a turn of the loop started.
	LateP99 float64 `json:"late_p99_ms"`
	// ReceivedHz is the datagrams that came, per bot-second.
	ReceivedHz float64 `json:"received_hz"`
	// PacketsHz is the packets sent, per bot-second. Those beyond the datagrams carry only an ACK.
	PacketsHz float64 `json:"packets_hz"`
}

type meter struct {
	started  time.Time
	cpu      time.Duration
	late     []time.Duration
	received int
	peers    []peer
	packets  int
}

func startMeter(peers []peer) *meter {
	return &meter{peers: peers, packets: packetsSent(peers), started: time.Now(), cpu: cpuTime()}
}

func packetsSent(peers []peer) (count int) {
	for _, p := range peers {
		count += p.packetsSent()
	}
	return count
}

func (m *meter) stop() usage {
	seconds, cpu := time.Since(m.started).Seconds(), cpuTime()-m.cpu
	used := usage{Cores: cpu.Seconds() / seconds, ReceivedHz: float64(m.received) / seconds / float64(*bots)}
	used.PacketsHz = float64(packetsSent(m.peers)-m.packets) / seconds / float64(*bots)
	if slices.Sort(m.late); len(m.late) > 0 {
		used.LateP99 = m.late[(len(m.late)-1)*99/100].Seconds() * 1000
	}
	return used
}

func cpuTime() time.Duration {
	var used syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &used) // it fails only on bad arguments
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}

func startProfile(side string) error {
	if *profile == "" {
		return nil
	}
	file, err := os.Create(*profile + side + ".pprof")
	if err != nil {
		return err
	}
	return pprof.StartCPUProfile(file)
}
