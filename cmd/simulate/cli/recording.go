package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"simulate.example/simulate/internal/command/explain"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/internal/output/html"
	"simulate.example/simulate/internal/output/rundir"
	"simulate.example/simulate/internal/result/recording"
	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/internal/run/target"
	"simulate.example/simulate/report"
)

// startRecording has a run record into the folder out. With none it returns nil.
func startRecording(g *game.Game, options *run.Options, out string, remote bool) (*recording.Draft, error) {
	if out == "" {
		return nil, nil
	}
	header := recording.Describe(g, out, remote)
	header.Virtual, header.Inferred = options.Virtual, options.Server.Lacks(target.Truth) != ""
	draft, err := recording.Create(filepath.Join(out, recording.FileName), header)
	switch why := options.Server.Lacks(target.Journal); {
	case err != nil:
		return nil, fmt.Errorf("cannot record: %w; give --out another folder", err)
	case why != "":
		draft.Cut(why)
	case options.Shard.Index > 0:
		draft.Cut("only shard 0 records them")
	default:
		options.Journal = draft
	}
	return draft, nil
}

// concludeRecorded is conclude for a run with a recording. If the disk cannot hold both, the report is kept.
func (a *app) concludeRecorded(rep *report.Report, asJSON bool, out string, g *game.Game, draft *recording.Draft, episodes []*recording.Episode) error {
	ending, lost := draft.Finish(episodes, recording.Ending{Started: rep.Started, Digest: string(rep.Digest)})
	rep.Recorded = lost == nil
	recorded := &recording.Recording{Header: recording.Header{Timestep: float64(g.Timestep)}, Layout: g.Layout, Episodes: episodes}
	unsaved := rundir.Save(out, rep, explain.ForPage(recorded)...)
	if unsaved == nil && lost == nil {
		lost, out = draft.Keep(), ""
	}
	draft.Discard()
	rep.Recorded = lost == nil && unsaved == nil
	err := a.conclude(rep, asJSON, out)
	if lost = cmp.Or(lost, unsaved); lost != nil {
		a.notef("the recording was not kept: %v", lost)
		if exit, ok := errors.AsType[*exitError](err); ok && exit.code == exitPass {
			return exitWith(exitBadInput, nil)
		}
	} else if ending.Cut != "" && !slices.Contains(rep.ServerLacks, string(target.Truth)) && (rep.Shard == nil || rep.Shard.Index == 0) {
		a.notef("the recording lacks some or all of the run's steps: %s", ending.Cut)
	}
	return err
}

// episodesBeside are those of the recording in a report's folder. A page does without them if it cannot be read.
func episodesBeside(rep *report.Report) []html.Episode {
	var kept keptRun
	defer kept.close()
	if !rep.Recorded || kept.open(rep.Dir) != nil {
		return nil
	}
	return explain.ForPage(kept.Recording)
}

// keptRun is an opened recording, and the flags that say which world it is held against.
type keptRun struct {
	*recording.Recording
	file      *os.File
	scenario  string
	overrides []string
	json      bool
}

// addRunFlags makes a command take one RUN and the shared flags.
func addRunFlags(cmd *cobra.Command) *keptRun {
	k := &keptRun{}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&k.scenario, "scenario", "", "load the world from this `SCENARIO`, not from the one that was run")
	flags.StringArrayVar(&k.overrides, "set", nil, "override any `KEY=VALUE` of the scenario, such as world=./new.ts; repeatable")
	flags.BoolVar(&k.json, "json", false, "print the result as JSON, and nothing else, on standard output")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return errors.New("name one run: a folder that --out wrote\nSee: " + cmd.CommandPath() + " --help")
		}
		return nil
	}
	return k
}

// open reads a run's folder, or a recording's own file. The caller closes it.
func (k *keptRun) open(name string) error {
	info, err := os.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: no such run; give a folder that --out wrote", name)
	}
	path := name
	if err == nil && info.IsDir() {
		path = filepath.Join(name, recording.FileName)
	}
	if k.file, err = os.Open(path); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s has no %s; give a folder that a run's own --out wrote, or that of one shard", name, recording.FileName)
	} else if err != nil {
		return err
	}
	if k.Recording, err = recording.Read(k.file); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if path == name || k.Ending == nil {
		return nil
	}
	if rep, err := rundir.Open(name); err == nil && (!rep.Started.Equal(k.Ending.Started) || string(rep.Digest) != k.Ending.Digest) {
		return fmt.Errorf("%s and the report beside it come from different runs; to use the recording anyway, give its path in place of the folder", path)
	}
	return nil
}

func (k *keptRun) close() {
	_ = k.file.Close() // it was only read, if it was opened at all
}

func (k *keptRun) dir() string { return filepath.Dir(k.file.Name()) }

// today loads the world as it is now.
func (a *app) today(ctx context.Context, k *keptRun) (*game.Game, error) {
	scenario, err := k.Origin.Load(k.dir(), k.scenario, k.overrides)
	if err != nil {
		return nil, err
	}
	return load.Game(ctx, scenario, a.worlds)
}
