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
	err := errors.Join(log.OutputLogFormatVersion(), log.OutputComment("Times are in nanoseconds, and distances in billionths of a unit."))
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
		histogram, damage := hdrhistogram.Decode([]byte(rep.Histograms[path].HDR))
		if damage != nil {
			return fmt.Errorf("the histogram of %s is damaged: %w", path, damage)
		}
		histogram.SetTag(path)
		histogram.SetStartTimeMs(int64((rep.Progress.ElapsedS - rep.Progress.MeasuredS) * 1000))
		histogram.SetEndTimeMs(int64(rep.Progress.ElapsedS * 1000))
		err = log.OutputIntervalHistogram(histogram)
	}
	return err
}
