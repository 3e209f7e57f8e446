package prometheus

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"simulate.example/simulate/internal/testkit/viewtest"
	"simulate.example/simulate/report"
)

func scrape(t *testing.T, r *report.Report) string {
	t.Helper()
	endpoint, err := Listen("0", func() *report.Report { return r })
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = endpoint.Close() }()
	if !strings.HasPrefix(endpoint.URL, "http://127.0.0.1:") {
		t.Fatalf("a bare port listens at %s", endpoint.URL)
	}
	response, err := http.Get(endpoint.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("%v, %s: %s", err, response.Status, body)
	}
	if problems, err := promlint.New(strings.NewReader(string(body))).Lint(); err != nil || len(problems) > 0 {
		t.Errorf("%v %v", err, problems)
	}
	return string(body)
}

func TestFiguresAreThoseOfTheReport(t *testing.T) {
	r := viewtest.Run("", 20)
	r.Thresholds = append(r.Thresholds, r.Thresholds...)
	body := scrape(t, r)
	for _, line := range []string{
		`simulate_mispredictions_total 2000`,
		`simulate_mispredictions_by_cause{cause="other-body"} 1300`,
		`simulate_misprediction_distance{stat="p99"} 0.372`,
		`simulate_tick_work_seconds{stat="max"} 0.105`,
		`simulate_ticks_by_passes_total{passes="2"} 6`,
		`simulate_queries_truncated_total{site="blast"} 317`,
		`simulate_cohort_judged_total{cohort="mobile"} 160000`,
		`simulate_threshold_held{threshold="mispredictions.distance.p99 < 0.25"} 0`,
		`simulate_threshold_held{threshold="tick.overrun_rate < 1%"} 1`,
	} {
		if !strings.Contains(body, "\n"+line+"\n") {
			t.Errorf("no %s in\n%s", line, body)
		}
	}
	for _, m := range append(standing, figures...) {
		if !strings.Contains(body, "\nsimulate_"+m.name+" ") {
			t.Errorf("%s leads to no figure", m.path)
		}
	}
}

func TestWhatWasNotMeasuredIsAbsent(t *testing.T) {
	if body := scrape(t, nil); body != "" {
		t.Errorf("before the run: %s", body)
	}
	r := viewtest.Run("", 20)
	r.Tick.Overruns, r.Tick.WorkMs = nil, nil
	if body := scrape(t, r); strings.Contains(body, "simulate_tick_overruns") || strings.Contains(body, "tick_work") || strings.Contains(body, "spectators") {
		t.Error(body)
	}
	r.Progress.Phase = report.WarmingUp
	if body := scrape(t, r); strings.Contains(body, "mispredictions") || !strings.Contains(body, "simulate_bots_joined_total 200") {
		t.Errorf("in the warm-up: %s", body)
	}
}

func TestHostileNamesStayApartAndStayText(t *testing.T) {
	r := viewtest.Run(viewtest.Hostile+"\xff", 1)
	r.Counters = map[string]float64{"a\x01": 1, "a\x02": 2}
	if body := scrape(t, r); strings.ContainsAny(body, "\x1b\a\r\u009b\u202e") || strings.Count(body, "\nsimulate_game_count_total{") != 2 {
		t.Errorf("%q", body)
	}
}

func TestListenAddress(t *testing.T) {
	for typed, want := range map[string]string{
		"9464": "127.0.0.1:9464", ":9464": "127.0.0.1:9464", "0.0.0.0:9464": "0.0.0.0:9464", "[::1]:1": "[::1]:1",
		"": "", "localhost": "", "70000": "", "http://localhost:1": "",
	} {
		if got, err := ListenAddress(typed); got != want || (err != nil) != (want == "") {
			t.Errorf("%q gives %q, %v", typed, got, err)
		}
	}
}
