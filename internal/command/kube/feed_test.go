package kube

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"simulate.example/simulate/report"
)

func readAll(log string) (numbers []int, reports []*report.Report, words []string) {
	readFeed(strings.NewReader(log), func(number int, rep *report.Report, _ time.Time) {
		numbers, reports = append(numbers, number), append(reports, rep)
	}, func(line string) { words = append(words, line) })
	return numbers, reports, words
}

func TestLargeReportsCrossANoisyLog(t *testing.T) {
	large, random := shardReport(0, report.Pass), rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		large.Notes = append(large.Notes, fmt.Sprint(random.Uint64()))
	}
	lines := slices.Collect(strings.Lines(logOf(t, 1, large, large, large)))
	for _, line := range lines {
		if len(line) > 4096 {
			t.Fatalf("a line of %d bytes may not be written whole", len(line))
		}
	}
	lines[1] = "the world says hello\n" + strings.Repeat("x", 100_000) + "\nand no newline" + lines[1]
	lines = slices.Delete(lines, len(lines)/2, len(lines)/2+1)
	numbers, reports, words := readAll(strings.Join(lines, ""))
	if !slices.Equal(numbers, []int{1, 3}) || !slices.Equal(reports[1].Notes, large.Notes) {
		t.Errorf("read reports %v, want 1 and 3 whole", numbers)
	}
	if words[0] != "the world says hello" || words[len(words)-1] != "and no newline" {
		t.Errorf("the other lines were %.40q", words)
	}
}

func TestTheFirstFormatIsStillRead(t *testing.T) {
	log, err := os.ReadFile("testdata/feed-1.log")
	if err != nil {
		t.Fatal(err)
	}
	if _, reports, _ := readAll(string(log)); len(reports) != 1 || reports[0].Bots.Joined != 2 {
		t.Errorf("read %+v", reports)
	}
}

func FuzzFeed(f *testing.F) {
	f.Add(logOf(f, 1, shardReport(0, report.Pass)))
	f.Add(feedMark + "1 1/-1 AAAA\n" + feedMark + "0 0/0 =\n")
	f.Fuzz(func(t *testing.T, log string) {
		if _, reports, _ := readAll(log); slices.Contains(reports, nil) {
			t.Error("a nil report")
		}
	})
}
