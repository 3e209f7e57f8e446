package report_test

import (
	"fmt"
	"log"
	"strings"

	"simulate.example/simulate/report"
)

func ExampleRead() {
	rep, err := report.Read(strings.NewReader(`{"format": 1, "verdict": "fail", "tick": {"count": 600, "overruns": 3}}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(rep.Verdict, rep.Verdict.ExitCode())
	fmt.Println(rep.Figure("tick.overruns"))
	fmt.Println(rep.Figure("queries.truncated"))
	// Output:
	// fail 1
	// 3 true
	// 0 false
}

func ExampleReport_Evaluate() {
	threshold, err := report.ParseThreshold("tick.overrun_rate < 0.1%")
	if err != nil {
		log.Fatal(err)
	}
	rep := &report.Report{Tick: &report.Tick{Count: 600, OverrunRate: new(0.005)}}
	result := rep.Evaluate(threshold)
	fmt.Println(result.Outcome, result.ValueText())
	// Output: fail 0.5%
}
