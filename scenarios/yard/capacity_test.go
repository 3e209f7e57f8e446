package yard_test

import (
	"bytes"
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"simulate.example/simulate/report"
)

var (
	release     = flag.String("release", "", "a released simulate for LiveCapacity to measure too")
	releaseYard = flag.String("release-yard", "", "the folder of that release's yard, with its packages installed")
	sizes       = flag.String("predicting", "2,4,6,8,12,16,20,24,32,40,48,64", "the numbers of predicting bots that LiveCapacity tries")
	launcher    = flag.String("launcher", "", "a program to start each of its runs with, such as one that raises their priority")
)

// contender is a program with its yard, and the most predicting bots that it has held.
type contender struct {
	name, program, yard string
	held                int
	beaten              bool
}

// BenchmarkLiveCapacity finds the most predicting bots, among at least 25, with which a live run
// is valid, passes, and drops under 1% of its game time. Use -benchtime 1x.
func BenchmarkLiveCapacity(b *testing.B) {
	needPackages(b)
	program := filepath.Join(b.TempDir(), "simulate")
	if output, err := exec.CommandContext(b.Context(), "go", "build", "-o", program, "../../cmd/simulate").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	if (*release == "") != (*releaseYard == "") {
		b.Fatal("give both -release and -release-yard, or neither")
	}
	for b.Loop() {
		current := &contender{name: "this build", program: program, yard: "."}
		released := &contender{name: "the release", program: *release, yard: *releaseYard, beaten: *release == ""}
		// The two take turns, so that a change in the machine's pace reaches both.
		for size := range strings.SplitSeq(*sizes, ",") {
			predicting, err := strconv.Atoi(size)
			if err != nil {
				b.Fatalf("-predicting: %v", err)
			}
			current.try(b, predicting)
			released.try(b, predicting)
		}
		b.ReportMetric(float64(current.held), "predicting")
		if *release != "" {
			b.ReportMetric(float64(released.held), "release-predicting")
		}
		if released.held > 0 {
			b.ReportMetric(float64(current.held)/float64(released.held), "x-release")
		}
	}
}

func (c *contender) try(b *testing.B, predicting int) {
	if c.beaten {
		return
	}
	command := []string{
		c.program, filepath.Join(c.yard, "scenario.yaml"), "--json", "--duration", "10s",
		"--bots", strconv.Itoa(max(25, predicting)), "--set", fmt.Sprint("cohorts.predicting.count=", predicting),
	}
	if *launcher != "" {
		command = append([]string{*launcher}, command...)
	}
	output, exit := exec.CommandContext(b.Context(), command[0], command[1:]...).Output()
	rep, err := report.Read(bytes.NewReader(output))
	if err != nil {
		b.Fatalf("%s ended with %v, and no report: %v", c.name, exit, err)
	}
	fmt.Printf("%s, %d predicting: %s %q\n", c.name, predicting, rep.Verdict, rep.Reasons)
	if c.beaten = rep.Verdict != report.Pass || rep.Tick.DroppedMs > 10*rep.Progress.MeasuredS; !c.beaten {
		c.held = predicting
	}
}
