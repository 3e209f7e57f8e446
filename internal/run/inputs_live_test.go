package run

import "testing"

func TestALiveQueueIsMispredictedOnlyWhenItShoves(t *testing.T) {
	t.Parallel()
	settings := append([]string{"server.inputs=queue", "network.jitter=20ms", "network.loss=5%"}, brief...)
	for _, shoves := range []bool{false, true} {
		g := toy{rules: eachSkater(func(step int64) bool { return shoves && step%20 == 0 }, shove(1))}.game(t, settings...)
		remote, _ := listen(t, g, false)
		rep := finish(t.Context(), t, liveSession(g, remote, Shard{}), nil)
		m := rep.Mispredictions
		if m == nil || m.Judged == 0 || (m.Causes["server-write"] > 0) != shoves || m.Causes["server-write"]+m.Causes["unexamined"] != m.Count || !shoves && m.Count > 0 {
			t.Errorf("with shoves %v: %s", shoves, describe(rep))
		}
	}
}

func TestABotOfAnotherInputModelIsRefused(t *testing.T) {
	t.Parallel()
	remote, _ := listen(t, toy{}.game(t, "server.inputs=queue"), false)
	if rep := finish(t.Context(), t, liveSession(toy{}.game(t, brief...), remote, Shard{}), nil); !says(rep, "differ in server.inputs") {
		t.Error(describe(rep))
	}
}
