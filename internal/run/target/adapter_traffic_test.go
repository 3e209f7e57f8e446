package target

import (
	"strings"
	"testing"
	"time"

	"simulate.example/simulate/bots/adapter"
	"simulate.example/simulate/report"
	"simulate.example/simulate/world"
)

func notesOf(t *traffic) string {
	var rep report.Report
	t.note(&rep)
	return strings.Join(rep.Notes, "\n")
}

func TestBotsThatLoseTheirOwnRowsAreNoted(t *testing.T) {
	for own, want := range map[int]string{2: "80% of snapshots had no row", 9: "", 10: ""} {
		var seen traffic
		for i := range 10 {
			seen.receive(&adapter.Snapshot{Rows: []adapter.Row{{}, {Own: i < own}}})
		}
		if got := notesOf(&seen); (got == "") != (want == "") || !strings.HasPrefix(got, want) {
			t.Errorf("with %d of 10: %q", own, got)
		}
	}
}

func TestInputsThatOnlyTheLinkLostAreNoted(t *testing.T) {
	for _, c := range []struct {
		server       adapter.Conn
		inputs, want string
	}{
		{overDatagrams{newMute(t)}, "queue", "The network lost 2 inputs"},
		{overDatagrams{newMute(t)}, "step", ""},
		{newMute(t), "queue", ""},
	} {
		conn := connect(t, c.server, "server.inputs="+c.inputs)
		conn.Blackout(time.Hour)
		conn.send(adapter.Inputs{First: 1, Steps: make([]world.Record, 2)})
		if got := notesOf(conn.traffic); (got == "") != (c.want == "") || !strings.HasPrefix(got, c.want) {
			t.Errorf("%T, %s: %q", c.server, c.inputs, got)
		}
	}
}
