package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/command/replay"
	"simulate.example/simulate/internal/output/rundir"
	"simulate.example/simulate/internal/result/recording"
	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/report"
)

func whyNoEpisodes(kept *keptRun) string {
	switch {
	case kept.Damaged || kept.Ending == nil:
		return "the recording is cut off or damaged before its episodes, which are stored at its end"
	case kept.Origin.DiagnosisOff():
		return "the run had diagnosis turned off"
	}
	return "the run examined no misprediction"
}

// findEpisodes returns those that were asked for, worst first. A virtual run is run again for a bot that was not kept.
func (a *app) findEpisodes(ctx context.Context, kept *keptRun, wanted choice) ([]*recording.Episode, error) {
	episodes := wanted.among(kept.Episodes)
	switch {
	case len(episodes) > 0 || wanted == choice{bot: -1, step: -1}:
		return episodes, nil
	case len(kept.Episodes) == 0:
		return nil, errors.New("no such episode: " + whyNoEpisodes(kept))
	case !kept.Virtual || wanted.bot < 0 || kept.Ending == nil || kept.Ending.Digest == "":
		return nil, fmt.Errorf("no such episode was kept, because a run keeps only the worst of each cause. The nearest are:%s", nearestKept(kept, wanted))
	}
	g, err := a.today(ctx, kept)
	if err != nil {
		return nil, err
	}
	a.notef("that episode was not kept, so the run is being repeated")
	var steps []int64
	session := run.New(g, run.Options{Virtual: true, Checked: &report.Check{}, Examine: func(bot int, step int64) bool {
		if bot == wanted.bot {
			steps = append(steps, step)
		}
		return wanted.admits(bot, step)
	}})
	rep, err := session.Run(ctx)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	if string(rep.Digest) != kept.Ending.Digest || g.Layout.Source.Hash() != kept.Schema.Hash() {
		return nil, fmt.Errorf("the run gave a different result this time, so its world or scenario has changed. The nearest episodes that it kept are:%s", nearestKept(kept, wanted))
	}
	found := recording.EpisodesOf(g, session.Worst())
	if episodes = wanted.among(found); len(episodes) > 0 {
		return episodes, nil
	}
	if len(found) > 0 {
		return nil, fmt.Errorf("bot %d had no such misprediction whose cause is %s", wanted.bot, wanted.cause)
	}
	if len(steps) == 0 {
		return nil, fmt.Errorf("bot %d had no misprediction while the run was measured", wanted.bot)
	}
	steps = slices.Compact(steps)
	at, _ := slices.BinarySearch(steps, wanted.step)
	return nil, fmt.Errorf("bot %d had no misprediction at step %d; the nearest steps where it did: %s",
		wanted.bot, wanted.step, strings.Trim(fmt.Sprint(steps[max(0, at-3):min(len(steps), at+3)]), "[]"))
}

func nearestKept(kept *keptRun, wanted choice) (lines string) {
	away := func(e *recording.Episode) int64 {
		steps := max(e.Step-wanted.step, wanted.step-e.Step)
		if e.Bot == wanted.bot {
			return steps - 1<<62
		}
		return steps
	}
	nearest := slices.SortedStableFunc(slices.Values(kept.Episodes), func(a, b *recording.Episode) int { return cmp.Compare(away(a), away(b)) })
	for _, e := range nearest[:min(len(nearest), 5)] {
		lines += fmt.Sprintf("\n  --bot %d --step %d   (%s)", e.Bot, e.Step, figure.Clip(string(e.Cause), 20))
	}
	return lines
}

// saveEpisode writes an episode, and says what it is worth as a test by running it.
func (a *app) saveEpisode(ctx context.Context, kept *keptRun, e *recording.Episode, path string) (note string, err error) {
	var content bytes.Buffer
	if err := kept.WriteEpisode(&content, e, kept.dir(), filepath.Dir(path)); err != nil {
		return "", err
	}
	if err := rundir.Write(filepath.Dir(path), rundir.File{Name: filepath.Base(path), Write: func(to io.Writer) error {
		_, err := to.Write(content.Bytes())
		return err
	}}); err != nil {
		return "", errors.New(strings.Replace(err.Error(), "--out another folder", "--save another file", 1))
	}
	note = "Saved as " + path + ". "
	saved, err := recording.Read(bytes.NewReader(content.Bytes()))
	if err != nil {
		return "", err
	}
	var result *replay.Result
	g, err := a.today(ctx, kept)
	if err == nil {
		result, err = replay.Run(ctx, g, saved)
	}
	switch {
	case err != nil:
		return note + "It could not be replayed as a test: " + err.Error(), nil
	case result.Difference != nil:
		return note + "`simulate replay` fails on it today, and passes once the game is mended.", nil
	case result.Episode.Reproduces:
		return note + "But it passes today. Unless you have fixed the game since the run, these steps are too few to reproduce the fault, so save another episode.", nil
	}
	return note + "It passes today. " + result.Notes[len(result.Notes)-1], nil
}
