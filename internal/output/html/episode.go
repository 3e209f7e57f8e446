package html

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/base/shell"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/output/view"
	"simulate.example/simulate/internal/result/recording"
	"simulate.example/simulate/report"
)

// Episode is one misprediction, as the viewer tells it.
type Episode struct {
	Bot      int
	Step     int64
	Distance float64
	Cause    string
	Culprit  *cause.Culprit
	// Summary says what went wrong, Because why, and Proof how that is known.
	Summary                string
	Because, Proof, Advice []string
	Scene                  Scene
}

// Scene is what the script draws of an episode. Its lists are by step, and the script's type of the same name must agree.
type Scene struct {
	From int64 `json:"from"`
	// Parted is the index of the step in which Field first differed. Earlier says that it differed before the first.
	Parted  int      `json:"parted"`
	Earlier bool     `json:"earlier"`
	Field   string   `json:"field"`
	Notes   []string `json:"notes"`
	Fields  []Field  `json:"fields"`
	// Bodies begin with the mispredicted one. Blamed names another that is the culprit.
	Bodies []recording.Path `json:"bodies"`
	Blamed string           `json:"blamed,omitempty"`
}

// Field is one field or input of the mispredicted body. A value is empty where it is not known.
type Field struct {
	Name      string   `json:"name"`
	Input     bool     `json:"input,omitempty"`
	Predicted []string `json:"predicted"`
	True      []string `json:"true"`
	// Wrong has the indexes of the steps in which it was past epsilon.
	Wrong []int `json:"wrong,omitempty"`
	// Levels has the number behind each value that is a word.
	Levels map[string]float64 `json:"levels,omitempty"`
}

// episodeBytes bounds the scenes of a page.
const episodeBytes = 1 << 20

// shownEpisode is an episode with its place on the page.
type shownEpisode struct {
	Episode
	ID, Name string
	Commands []report.Command
}

type episodeList []shownEpisode

// shown keeps the episodes that fit, in the order given. Those of a run whose causes mean nothing are left out.
func shown(r *report.Report, episodes []Episode) (list episodeList) {
	if r.Validity.Starved || r.FellBehind() {
		return nil
	}
	room := episodeBytes
	for _, e := range episodes {
		scene, err := json.Marshal(e.Scene)
		if err != nil || len(scene) > room {
			continue
		}
		room -= len(scene)
		off := "off by " + figure.Number(e.Distance)
		if e.Distance == 0 {
			off = "in " + e.Scene.Field
		}
		list = append(list, shownEpisode{
			Episode: e, ID: fmt.Sprintf("episode-%d", len(list)+1), Commands: episodeCommands(r, e),
			Name: figure.Clean(fmt.Sprintf("%s: bot %d, step %d, %s", e.Cause, e.Bot, e.Step, off)),
		})
	}
	return list
}

func episodeCommands(r *report.Report, e Episode) []report.Command {
	if r.Dir == "" {
		return nil
	}
	explain := fmt.Sprintf("simulate explain %s --bot %d --step %d", shell.Word(r.Dir), e.Bot, e.Step)
	commands := []report.Command{{Purpose: "explain it in a terminal", Line: explain}}
	if slices.Contains(r.ServerLacks, "journal") || r.Shard != nil && r.Shard.Index > 0 {
		return commands
	}
	file := shell.Word(e.Cause + ".episode")
	return append(commands, report.Command{Purpose: "keep it as a test, and replay it", Line: explain + " --save " + file + " && simulate replay " + file})
}

// of returns the ID of the first episode with a culprit, or with none given, of a cause. It is empty if none was kept.
func (list episodeList) of(kind string, c *report.Culprit) string {
	at := slices.IndexFunc(list, func(e shownEpisode) bool { return e.Cause == kind && (c == nil || sameCulprit(e.Culprit, c)) })
	if at < 0 {
		return ""
	}
	return list[at].ID
}

func sameCulprit(of *cause.Culprit, c *report.Culprit) bool {
	if of == nil || of.Field != c.Field || of.Variable != c.Variable || of.Hook != c.Hook || of.Location != c.Location {
		return false
	}
	general := *of
	general.Owned = strings.HasSuffix(c.Body, "/*")
	general = general.General()
	// One body can be wrong in several ways, which only the message tells apart.
	return general.Body == c.Body && (of.Cause != cause.OtherBody && of.Cause != cause.Unknown || general.Message == c.Message)
}

// A link leads to an episode. Exact says that the episode has the very culprit, and not only its cause.
type link struct {
	Episode string
	Exact   bool
}

func (list episodeList) linkTo(kind string, c *report.Culprit) link {
	if id := list.of(kind, c); id != "" {
		return link{id, true}
	}
	return link{Episode: list.of(kind, nil)}
}

type culpritRow struct {
	report.Culprit
	Times string
	Link  link
}

// mostCulprits are listed. The report has the rest.
const mostCulprits = 10

func culpritRows(r *report.Report, episodes episodeList) (rows []culpritRow) {
	all := view.Culprits(r)
	for _, c := range all[:min(len(all), mostCulprits)] {
		rows = append(rows, culpritRow{c, figure.Count(c.Count), episodes.linkTo(c.Cause, &c)})
	}
	return rows
}
