package wasm

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/sys/subprocess"
	"simulate.example/simulate/world"
)

const pageSize = 64 << 10

// instance is one running copy of a module. Its methods fail by panicking with
// a [*fault.Fault], as the engine expects of a stepper.
type instance struct {
	host *host
	// ctx leads an import back to the instance.
	ctx       context.Context
	wasm      api.Module
	functions [hookCount]api.Function
	stack     arguments
	memory    []byte
	// used is how much of the memory's capacity may have been written.
	used    int
	printed subprocess.Lines

	context world.Context
	audited bool
	bodies  []*body

	stop    atomic.Pointer[api.MutableGlobal]
	overdue atomic.Bool
	// tampered says that its variables were set from outside. If it then fails, that is no
	// fault of the game's: it is dead, does nothing more, and its poses are NaN.
	tampered atomic.Bool
	dead     bool
}

// arguments are those of a hook, with zeros after them.
type arguments [3]uint64

type instanceKey struct{}

func instanceOf(ctx context.Context) *instance { return ctx.Value(instanceKey{}).(*instance) }

func (h *host) newInstance() *instance {
	in := &instance{host: h, memory: h.spare, printed: subprocess.Lines{Printer: h.module.printer}}
	h.spare, in.used = nil, cap(h.spare)
	in.ctx = context.WithValue(context.Background(), instanceKey{}, in)
	in.instantiate()
	return in
}

// instantiate gives the instance the memory and globals that the file starts with, and runs no code.
func (in *instance) instantiate() {
	m := in.host.module
	// The clocks and randomness are real, so that a game that depends on them is caught.
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions().WithFSConfig(m.files).
		WithStdout(&in.printed).WithStderr(&in.printed).
		WithSysWalltime().WithSysNanotime().WithNanosleep(in.sleep).WithRandSource(rand.Reader)
	in.memory, in.functions = in.memory[:0], [hookCount]api.Function{}
	var err error
	if in.wasm, err = m.runtime.InstantiateModule(experimental.WithMemoryAllocator(in.ctx, in), m.compiled, config); err != nil {
		panic(in.explain(err))
	}
	in.host.instantiated.Store(in.wasm, nil)
	in.stop.Store(new(in.wasm.ExportedGlobal(stopExport).(api.MutableGlobal)))
}

// begin runs the module's constructors.
func (in *instance) begin() {
	in.call(start, arguments{})
	in.call(initialize, arguments{})
}

// ReleaseInstance implements [engine.Releaser].
func (in *instance) ReleaseInstance() {
	in.host.drop(in.wasm)
	if in.memory != nil {
		in.host.spare = in.memory[:in.used:in.used]
	}
	in.memory, in.dead = nil, true
}

// Allocate, Reallocate and Free keep the memory for wazero.
func (in *instance) Allocate(_, _ uint64) experimental.LinearMemory { return in }
func (in *instance) Free()                                          {}

// Reallocate ends a call that passes the limit. If it only refused, malloc would return NULL, and
// the game would carry on at address 0.
func (in *instance) Reallocate(size uint64) []byte {
	if limit := in.host.module.memoryLimit; size > limit {
		panic(fmt.Errorf("the world's memory passed its limit of %d MB; mend the leak, or raise world.memory_mb", limit>>20))
	}
	if had := len(in.memory); int(size) <= cap(in.memory) {
		in.memory = in.memory[:size]
		clear(in.memory[had:min(in.used, int(size))])
	} else {
		// The system gives pages only as they are written, so room to grow costs little.
		in.memory = append(make([]byte, 0, size+size/2), in.memory...)[:size]
		in.used = 0
	}
	in.used = max(in.used, int(size))
	return in.memory
}

func (in *instance) sleep(nanoseconds int64) {
	for left := time.Duration(nanoseconds); left > 0; left -= 50 * time.Millisecond {
		if time.Sleep(min(left, 50*time.Millisecond)); in.overdue.Load() {
			panic(errors.New("overdue"))
		}
	}
}

// call returns a hook's result, or 0 if the game lacks the hook.
func (in *instance) call(which hook, arguments arguments) uint64 {
	h := in.host
	if in.dead || !h.module.has[which] {
		return 0
	}
	if in.functions[which] == nil {
		in.functions[which] = in.wasm.ExportedFunction(hooks[which].name)
	}
	h.watchdog.begin(in)
	in.stack = arguments
	err := in.functions[which].CallWithStack(in.ctx, in.stack[:])
	if err == nil {
		return in.stack[0]
	}
	if in.dead = true; !in.tampered.Load() {
		panic(in.explain(err))
	}
	return 0
}

// explain names the function and line of a call that failed.
func (in *instance) explain(err error) *fault.Fault {
	what, frames := in.host.module.readTrace(err)
	failure := &fault.Fault{Kind: fault.Crash, Message: what}
	if in.overdue.Load() {
		failure.Kind, failure.Message = fault.Hang, fmt.Sprintf("a call into the world did not return in %v", in.host.module.patience)
	} else if in.stackIsFull() {
		failure.Message = "the stack is full; link with more, as in -Wl,-z,stack-size=1048576"
	} else if what == "unreachable" {
		failure.Message = "the world aborted"
	}
	if len(frames) > 0 {
		blamed := frames[max(0, slices.IndexFunc(frames, frame.isGames))]
		failure.Message, failure.Location = fmt.Sprintf("in %s: %s", blamed.function, failure.Message), figure.Clean(blamed.location())
	}
	for _, f := range frames {
		failure.Stack += strings.TrimSuffix(fmt.Sprintf("%s\n\t%s", f.function, f.location()), "\n\t") + "\n"
	}
	if last := in.printed.Last(); last != "" {
		failure.Message += "; it last printed:\n" + last
	}
	failure.Message, failure.Stack = figure.CleanLines(failure.Message), figure.CleanLines(failure.Stack)
	return failure
}

// bytes returns a part of the memory, which is valid until the next call.
func (in *instance) bytes(address uint32, size int) []byte {
	if int(address)+size > len(in.memory) {
		panic(&fault.Fault{Kind: fault.Crash, Message: "the world gave an address that is outside its memory"})
	}
	return in.memory[address:][:size]
}

// maxTextBytes bounds a description.
const maxTextBytes = 1 << 20

// cString returns the bytes at an address, up to a zero.
func (in *instance) cString(address uint32) []byte {
	text, _, _ := bytes.Cut(in.bytes(address, min(max(1, len(in.memory)-int(address)), maxTextBytes)), []byte{0})
	return text
}

func (in *instance) text(address uint32) string { return string(in.cString(address)) }
