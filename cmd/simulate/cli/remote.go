package cli

import (
	"context"
	"errors"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/internal/run/target"
	"simulate.example/simulate/scenarios"
)

// token is never a flag, so that it shows in no process list or shell history.
func token() string { return strings.TrimSpace(os.Getenv("SIMULATE_TOKEN")) }

// remoteFlags name a server that is already running.
type remoteFlags struct {
	target.Remote
}

func addRemoteFlags(cmd *cobra.Command) *remoteFlags {
	f := &remoteFlags{}
	cmd.Flags().StringVar(&f.Address, "server", "", "use the server at `HOST:PORT`; its token comes from SIMULATE_TOKEN")
	cmd.Flags().StringVar(&f.Trust.Fingerprint, "fingerprint", "", "trust the server whose certificate has this `SHA256`")
	cmd.Flags().StringVar(&f.Trust.CAFile, "ca", "", "trust the authorities in this PEM `FILE`, in place of the system's")
	cmd.MarkFlagsMutuallyExclusive("fingerprint", "ca")
	return f
}

// meetServer returns the server that the flags or the scenario name, or else an embedded one, and the game as that server has it.
func (a *app) meetServer(ctx context.Context, g *game.Game, f *remoteFlags) (met *game.Game, server target.Target, err error) {
	remote, err := f.overScenario(g.Scenario)
	if err != nil {
		return nil, nil, err
	}
	if server = (target.Embedded{Log: a.stderr}); remote != (target.Remote{}) {
		remote.Token = token()
		server = remote.Target()
	}
	met, err = server.Meet(ctx, g, func(s *scenarios.Scenario) (*game.Game, error) { return load.Game(ctx, s, a.worlds) })
	return met, server, err
}

func addShardFlags(cmd *cobra.Command, shard *run.Shard) {
	cmd.Flags().Func("shard", "run only shard `I/N` of the bots, where I counts from 0", func(typed string) error {
		index, count, _ := strings.Cut(typed, "/")
		var indexErr, countErr error
		shard.Index, indexErr = strconv.Atoi(strings.TrimSpace(index))
		shard.Count, countErr = strconv.Atoi(strings.TrimSpace(count))
		if indexErr != nil || countErr != nil || shard.Index < 0 || shard.Index >= shard.Count {
			return errors.New("write it as I/N with I from 0 to N-1, such as 0/4")
		}
		return nil
	})
	cmd.Flags().DurationVar(&shard.Wait, "shard-wait", 2*time.Minute, "wait this `TIME` past the ramp for the other shards' bots")
	cmd.Flags().Func("shard-start", "begin measuring at this `TIME`, such as 2030-01-02T15:04:05Z, if the server cannot count the shards' bots", func(typed string) (err error) {
		if shard.Start, err = time.Parse(time.RFC3339, strings.TrimSpace(typed)); err != nil {
			return errors.New("write a date and time with its zone, such as 2030-01-02T15:04:05Z")
		}
		return nil
	})
}
