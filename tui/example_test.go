package tui_test

import (
	"context"
	"errors"
	"log"
	"os"

	"simulate.example/simulate/report"
	"simulate.example/simulate/tui"
)

type finished struct{ report *report.Report }

func (f finished) Report() *report.Report { return f.report }

// Any source of reports can be shown, even a run that is over.
func ExampleRun() {
	r, err := report.Read(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	if err := tui.Run(context.Background(), finished{r}); !errors.Is(err, tui.ErrQuit) {
		log.Fatal(err)
	}
}
