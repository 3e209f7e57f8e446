package nodeadapter

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"runtime"
	"strconv"
	"sync"
	"time"
)

// pingEvery is the least time between two measurements of the process's lag.
const pingEvery = 5 * time.Millisecond

// orders are the lines on their way to the process. Those of many bots share a write.
type orders struct {
	waiting chan struct{}

	mutex sync.Mutex
	lines bytes.Buffer
	// pinged is when the last ping was written, and roundTrip how long the last answer took.
	pinged     time.Time
	unanswered bool
	roundTrip  time.Duration
}

func newOrders() *orders { return &orders{waiting: make(chan struct{}, 1)} }

// add queues an Order of node/adapter_main.ts. It never blocks.
func (o *orders) add(order ...any) error {
	defer o.wake()
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return json.NewEncoder(&o.lines).Encode(order)
}

// addInput is add for the order that every bot gives in every step. Its values are finite.
func (o *orders) addInput(bot int, number int64, values []float64) {
	defer o.wake()
	o.mutex.Lock()
	defer o.mutex.Unlock()
	line := strconv.AppendInt(append(o.lines.AvailableBuffer(), `["input",`...), int64(bot), 10)
	line = strconv.AppendInt(append(line, ','), number, 10)
	for _, value := range values {
		line = strconv.AppendFloat(append(line, ','), value, 'g', -1, 64)
	}
	o.lines.Write(append(line, "]\n"...))
}

func (o *orders) wake() {
	select {
	case o.waiting <- struct{}{}:
	default:
	}
}

func (o *orders) write(ctx context.Context, to io.Writer) {
	var batch []byte
	for {
		select {
		case <-o.waiting:
		case <-ctx.Done():
			return
		}
		runtime.Gosched() // the other bots of this turn are about to add theirs
		batch = o.take(batch[:0])
		if _, err := to.Write(batch); err != nil {
			return // the reader finds out why
		}
	}
}

func (o *orders) take(into []byte) []byte {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	into = append(into, o.lines.Bytes()...)
	o.lines.Reset()
	if !o.unanswered && time.Since(o.pinged) >= pingEvery {
		o.pinged, o.unanswered = time.Now(), true
		into = append(into, "[\"ping\"]\n"...)
	}
	return into
}

func (o *orders) answered() {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.roundTrip, o.unanswered = time.Since(o.pinged), false
}

func (o *orders) awaitsAnswer() bool {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.unanswered
}

func (o *orders) lag() time.Duration {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.unanswered {
		return max(o.roundTrip, time.Since(o.pinged))
	}
	return o.roundTrip
}
