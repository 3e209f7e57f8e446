package cli

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"time"

	"simulate.example/simulate/internal/base/figure"
)

// onlyStart makes Main exit at once, so that all the program has printed came before it.
const onlyStart = "SIMULATE_ONLY_START"

// startArgs are taken early, because a program may change os.Args before it calls Main.
var startArgs = slices.Clone(os.Args)

// nameEarlyOutput warns if a program with its own worlds printed ahead of its JSON. That cannot be prevented,
// since a game's packages may start before ours, nor seen in a pipe. So the program is started once more, to look.
func (a *app) nameEarlyOutput(ctx context.Context) {
	program, err := os.Executable()
	if err != nil || len(a.worlds) == 0 || !slices.Contains(os.Args, "--json") {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	again := exec.CommandContext(ctx, program)
	again.Args, again.Env, again.WaitDelay = startArgs, append(os.Environ(), onlyStart+"=1"), time.Second
	if printed, _ := again.Output(); len(printed) > 0 { // what it printed counts, however it ended
		a.notef("standard output is not JSON alone: this program printed %q before simulate started, as in an init function; print that to os.Stderr",
			figure.Clip(string(printed), 100))
	}
}
