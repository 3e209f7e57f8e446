package kube

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"simulate.example/simulate/report"
)

// A shard's reports travel in its log, compressed and cut into lines:
//
//	simulate-report/1 NUMBER PART/PARTS BASE64
//
// A container runtime cuts a long line, and may put what the world prints in the
// gap. These are short enough to be written and logged whole.
const (
	feedMark  = "simulate-report/1 "
	partBytes = 2048
	maxParts  = 16 << 10
)

// Feed plays a shard, and writes its live views and then its result to its log.
func Feed(ctx context.Context, log io.Writer, shards int, view func() *report.Report, play func() (*report.Report, error)) error {
	number := 0
	playing, stop := context.WithCancel(ctx)
	var viewing sync.WaitGroup
	viewing.Go(func() {
		// Whatever their number, the shards send about twenty views a second at most.
		ticker := time.NewTicker(max(time.Second, time.Duration(shards)*50*time.Millisecond))
		defer ticker.Stop()
		for {
			select {
			case <-playing.Done():
				return
			case <-ticker.C:
				number++
				_ = writeReport(log, number, view()) // the result will fail in the same way
			}
		}
	})
	result, err := play()
	stop()
	viewing.Wait()
	if err != nil {
		return err
	}
	return writeReport(log, number+1, result)
}

func writeReport(log io.Writer, number int, rep *report.Report) error {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	if err := errors.Join(json.NewEncoder(zipper).Encode(rep), zipper.Close()); err != nil {
		return err
	}
	parts := slices.Collect(slices.Chunk(packed.Bytes(), partBytes))
	for i, part := range parts {
		if _, err := fmt.Fprintf(log, "%s%d %d/%d %s\n", feedMark, number, i+1, len(parts), base64.StdEncoding.EncodeToString(part)); err != nil {
			return err
		}
	}
	return nil
}

// readFeed hands over each whole report of a log, and each other line. A report
// with a part missing is passed over. Logged is the time that kubectl put before a report's last line, if any.
func readFeed(log io.Reader, found func(number int, rep *report.Report, logged time.Time), said func(line string)) {
	var packed []byte
	var current, next int
	for lines := bufio.NewReaderSize(log, 4*partBytes); ; {
		line, _, err := lines.ReadLine()
		if err != nil {
			return
		}
		// A world that prints without ending its line puts its words before the mark.
		words, frame, marked := strings.Cut(string(line), feedMark)
		stamp, rest, _ := strings.Cut(words, " ")
		logged, err := time.Parse(time.RFC3339Nano, stamp)
		if err == nil {
			words = rest
		}
		if strings.TrimSpace(words) != "" {
			said(words)
		}
		var number, part, parts int
		var text string
		if !marked {
			continue
		} else if _, err := fmt.Sscanf(frame, "%d %d/%d %s", &number, &part, &parts, &text); err != nil || parts > maxParts {
			continue
		}
		if part == 1 {
			packed, current, next = packed[:0], number, 1
		}
		if number != current || part != next || part > parts {
			continue
		}
		packed, _ = base64.StdEncoding.AppendDecode(packed, []byte(text)) // gzip's checksum finds any damage
		if next++; part < parts {
			continue
		}
		if rep, err := unpackReport(packed); err != nil {
			said("its report could not be read: " + err.Error())
		} else {
			found(number, rep, logged)
		}
	}
}

func unpackReport(packed []byte) (*report.Report, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return report.Read(unzipped)
}
