package quic

import (
	"container/heap"
	"math"
	"net"
	"runtime"
	"sync"
	"time"

	"simulate.example/simulate/internal/sys/alarm"
)

// maxQueued bounds a queue's memory. It is 4 s of packets for a full socket,
// and packets beyond it are lost, as at a full router.
const maxQueued = 1 << 16

// maxPacket is the longest UDP payload that quic-go reads.
const maxPacket = 1452

type packet struct {
	data []byte
	// to and control are the address and control messages of a server's packet.
	to      *net.UDPAddr
	control []byte
}

// Most packets are inputs and acknowledgements, which need little room.
const smallPacket = 160

var smallPackets, largePackets sync.Pool

func newPacket(data []byte) *packet {
	pool, size := &smallPackets, smallPacket
	if len(data) > smallPacket {
		pool, size = &largePackets, maxPacket
	}
	p, _ := pool.Get().(*packet)
	if p == nil {
		p = &packet{data: make([]byte, 0, size)}
	}
	p.data, p.to, p.control = append(p.data[:0], data...), nil, p.control[:0]
	return p
}

func (p *packet) free() {
	if cap(p.data) > smallPacket {
		largePackets.Put(p)
	} else {
		smallPackets.Put(p)
	}
}

// delayQueue holds packets until they are due, on one alarm. Many goroutines
// may add to it, and one takes from it.
type delayQueue struct {
	mutex   sync.Mutex
	packets packetHeap
	added   uint64
	alarm   *alarm.Alarm
	// wakes is when the taker will next look, or 0 if it is about to.
	wakes  time.Duration
	ready  chan struct{}
	closed bool
}

func newDelayQueue() *delayQueue {
	return &delayQueue{alarm: alarm.New(), ready: make(chan struct{}, 1)}
}

func (q *delayQueue) add(p *packet, due, now time.Duration) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.closed || len(q.packets) >= maxQueued {
		return
	}
	q.added++
	q.packets.add(queued{due, q.added, p})
	switch {
	case due >= q.wakes:
	case due <= now:
		q.wake()
	default:
		q.setAlarm(due)
	}
}

// take waits until packets are due, and appends them to into in order. It
// appends none once the queue is closed and none is due.
func (q *delayQueue) take(into []*packet) []*packet {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for {
		q.wakes = 0
		now := time.Since(epoch)
		for len(q.packets) > 0 && q.packets[0].due <= now {
			into = append(into, heap.Pop(&q.packets).(*packet))
		}
		if len(into) > 0 || q.closed {
			return into
		}
		q.wakes = math.MaxInt64
		if len(q.packets) > 0 {
			q.setAlarm(q.packets[0].due)
		}
		q.mutex.Unlock()
		select {
		case <-q.ready:
			runtime.Gosched() // so that others who are ready to add join this batch
		case <-q.alarm.Rings():
		}
		q.mutex.Lock()
	}
}

// feed hands over each batch of packets that falls due, until the queue is closed.
func (q *delayQueue) feed(send func(due []*packet)) {
	for due := q.take(nil); len(due) > 0; due = q.take(due[:0]) {
		send(due)
		for _, p := range due {
			p.free()
		}
	}
}

func (q *delayQueue) close() {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.closed = true
	q.alarm.Close()
	q.wake()
}

func (q *delayQueue) setAlarm(due time.Duration) {
	q.wakes = due
	q.alarm.Set(epoch.Add(due))
}

func (q *delayQueue) wake() {
	q.wakes = 0
	select {
	case q.ready <- struct{}{}:
	default:
	}
}

// queued keeps a packet's place beside its pointer, so that sorting need not fetch the packet from memory.
type queued struct {
	// due counts from the epoch, and order breaks ties.
	due    time.Duration
	order  uint64
	packet *packet
}

type packetHeap []queued

// add is heap.Push, which would allocate.
func (h *packetHeap) add(q queued) {
	*h = append(*h, q)
	heap.Fix(h, len(*h)-1)
}

func (h packetHeap) Len() int { return len(h) }

func (h packetHeap) Less(i, j int) bool {
	return h[i].due < h[j].due || h[i].due == h[j].due && h[i].order < h[j].order
}

func (h packetHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }

func (h *packetHeap) Push(p any) { *h = append(*h, p.(queued)) }

func (h *packetHeap) Pop() any {
	last := len(*h) - 1
	p := (*h)[last].packet
	(*h)[last], *h = queued{}, (*h)[:last]
	return p
}
