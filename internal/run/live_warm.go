package run

import (
	"context"
	"sync"
	"time"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/sys/usage"
	"simulate.example/simulate/world"
)

// maxWarming bounds the wait for a world's process that is never idle.
const maxWarming = 10 * time.Second

// warmHosts has each of the bots' world processes load its world, and finish compiling
// it, before the clock starts. Bots that start behind send late inputs, mispredict
// because of them, and replay so much that they may never catch up.
func (l *liveRun) warmHosts(ctx context.Context) {
	if l.hosts[0].PID() == 0 || predictingBots(l.game, l.game.Scenario.Bots) == 0 {
		return
	}
	var hosts []engine.Host
	if l.examiner != nil {
		hosts = append(hosts, l.examiner.Host)
	}
	for _, w := range l.workers {
		hosts = append(hosts, w.botGroup.host)
	}
	var loading sync.WaitGroup
	for _, host := range hosts {
		loading.Go(func() {
			engine.Rehearse(host, world.Client, float64(l.game.Timestep))
		})
	}
	loading.Wait()
	ctx, cancel := context.WithTimeout(ctx, maxWarming)
	defer cancel()
	usage.AwaitIdle(ctx, l.hostPIDs())
}

// predictingBots counts those that predict among the first so many.
func predictingBots(g *game.Game, botCount int) (count int) {
	for bot := range botCount {
		if g.Cohorts[g.CohortOf(bot)].Predict {
			count++
		}
	}
	return count
}
