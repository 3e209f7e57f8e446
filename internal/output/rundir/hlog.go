package rundir

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/HdrHistogram/hdrhistogram-go"

	"simulate.example/simulate/report"
)

// writeHistogramLog writes each of the whole run's histograms as one interval, tagged with its path.
func writeHistogramLog(w io.Writer, rep *report.Report) error {
	log := hdrhistogram.NewHistogramLogWriter(w)
	err := errors.Join(log.OutputLogFormatVersion(), log.OutputComment("Histograms count nanoseconds, or billionths of a unit. Interval_Max is in the report's units: milliseconds for a time."))
	if !rep.Started.IsZero() {
		err = errors.Join(err, log.OutputStartTime(rep.Started.UnixMilli()))
	}
	err = errors.Join(err, log.OutputLegend())
	for _, path := range slices.Sorted(maps.Keys(rep.Histograms)) {
		if err != nil || strings.HasPrefix(path, "cohorts.") || strings.HasPrefix(path, "timeline.") {
			continue
		}
		if _, known := rep.Figure(path + ".count"); !known {
			continue
		}
		if _, damage := hdrhistogram.Decode([]byte(rep.Histograms[path].HDR)); damage != nil {
			return fmt.Errorf("the histogram of %s is damaged: %w", path, damage)
		}
		// The library's writer takes every maximum for nanoseconds, and has no way to be told otherwise.
		greatest, _ := rep.Figure(path + ".max")
		_, err = fmt.Fprintf(w, "Tag=%s,%f,%f,%f,%s\n", path, max(0, rep.Progress.ElapsedS-rep.Progress.MeasuredS), rep.Progress.MeasuredS, greatest, rep.Histograms[path].HDR)
	}
	return err
}
