package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/base/suggest"
	"simulate.example/simulate/internal/command/explain"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/result/recording"
)

// explanation is what explain prints.
type explanation struct {
	Format   int              `json:"format"`
	Episodes []*explain.Story `json:"episodes"`
	// Kept counts the recording's episodes.
	Kept  int      `json:"kept"`
	Saved string   `json:"saved,omitempty"`
	Notes []string `json:"notes"`
}

// choice is the episodes that were asked for. -1, or no cause, is any.
type choice struct {
	bot   int
	step  int64
	cause cause.Kind
}

func (c choice) among(episodes []*recording.Episode) []*recording.Episode {
	return slices.DeleteFunc(slices.Clone(episodes), func(e *recording.Episode) bool {
		return !c.admits(e.Bot, e.Step) || c.cause != "" && e.Cause != c.cause
	})
}

func (c choice) admits(bot int, step int64) bool {
	return (c.bot < 0 || c.bot == bot) && (c.step < 0 || c.step == step)
}

func (a *app) explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain RUN",
		Short: "Show a run's worst mispredictions step by step, with the proof of each cause",
		Long: `Show a run's worst mispredictions step by step: where client and server first
differed, the cause, the experiments that prove it, and what to do.

RUN is a folder that --out wrote.`,
		Example: `  simulate explain run
  simulate explain run --bot 7 --step 812
  simulate explain run --save ledge.episode`,
	}
	cmd.Flags().SortFlags = false
	bot := cmd.Flags().Uint32("bot", 0, "explain only bot `N`")
	step := cmd.Flags().Uint64("step", 0, "explain only the misprediction at step `S`")
	kind := cmd.Flags().String("cause", "", "explain only those with this `CAUSE`, such as hidden-state")
	top := cmd.Flags().Uint16("top", 3, "show at most `N` mispredictions, starting with the worst of each cause")
	save := cmd.Flags().String("save", "", "write the first episode to `FILE`, as a test that replay runs")
	kept := addRunFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		wanted := choice{-1, -1, cause.Kind(strings.ToLower(*kind))}
		if *kind != "" && !slices.Contains(cause.All, wanted.cause) {
			return errors.New(suggest.Unknown("cause", *kind, causeNames()))
		}
		if cmd.Flags().Changed("bot") {
			wanted.bot = int(*bot)
		}
		if cmd.Flags().Changed("step") {
			wanted.step = int64(min(*step, 1<<62))
		}
		if *top == 0 {
			return errors.New("--top must be at least 1")
		}
		defer kept.close()
		if err := kept.open(args[0]); err != nil {
			return err
		}
		return a.explain(cmd.Context(), kept, wanted, int(*top), *save)
	}
	return cmd
}

func (a *app) explain(ctx context.Context, kept *keptRun, wanted choice, top int, save string) error {
	result := explanation{Format: 1, Episodes: []*explain.Story{}, Kept: len(kept.Episodes), Notes: []string{}}
	if flaw := kept.Flaw(); kept.Damaged || kept.Ending == nil {
		result.Notes = append(result.Notes, flaw)
	}
	episodes, err := a.findEpisodes(ctx, kept, wanted)
	switch {
	case err != nil:
		return err
	case len(episodes) == 0 && save != "":
		return errors.New("there is no episode to save: " + whyNoEpisodes(kept))
	case len(episodes) == 0:
		result.Notes = append(result.Notes, "Nothing to explain: "+whyNoEpisodes(kept)+".")
	case save != "":
		note, err := a.saveEpisode(ctx, kept, episodes[0], save)
		if err != nil {
			return err
		}
		episodes, result.Saved, result.Notes = episodes[:1], save, append(result.Notes, note)
	case len(episodes) > top && kept.Inferred:
		result.Notes = append(result.Notes, fmt.Sprintf("Showing %d of %d episodes; --top shows more.", top, len(episodes)))
	case len(episodes) > top:
		result.Notes = append(result.Notes, fmt.Sprintf("Showing %d of %d episodes; --top shows more, and --save FILE keeps the first as a test.", top, len(episodes)))
	}
	var stories []*explain.Story
	for _, e := range episodes {
		stories = append(stories, explain.Tell(kept.Recording, e))
	}
	if result.Episodes = append(result.Episodes, explain.Worst(stories, top)...); kept.json {
		return a.printJSON(result)
	}
	for _, story := range result.Episodes {
		if err := story.WriteText(a.stdout); err != nil {
			return err
		}
		fmt.Fprintln(a.stdout)
	}
	for _, note := range result.Notes {
		fmt.Fprintln(a.stdout, figure.Clean(note))
	}
	return nil
}

func causeNames() (names []string) {
	for _, cause := range cause.All {
		names = append(names, string(cause))
	}
	return names
}
