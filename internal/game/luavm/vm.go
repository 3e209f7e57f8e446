package luavm

import (
	"fmt"
	"regexp"

	lua "github.com/yuin/gopher-lua"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/sys/subprocess"
)

// Limits on one thread.
const (
	maxCallDepth   = 250
	maxStackValues = 64_000
)

// VM is one Lua state. It serves one goroutine.
type VM struct {
	// Globals holds the libraries, and is the environment of required files.
	Globals *lua.LTable
	// Random is what math.random draws from, in [0, 1).
	Random func() float64
	// Kept, if set, lists the values that only Go holds, so that their memory is counted.
	Kept func() []lua.LValue

	program *Program
	state   *lua.LState
	meter
	memory
	modules map[*File]lua.LValue
	// resumed are the coroutines that are running, or waiting for one that is.
	resumed []*lua.LState
	// numbers stand in for addresses, which would differ between runs. Their keys are weak pointers.
	numbers map[any]int
	vectors *lua.LTable
}

// New returns a VM in which each call may take so many instructions.
func New(program *Program, budget int, random func() float64) *VM {
	vm := &VM{
		Random: random, program: program, modules: map[*File]lua.LValue{}, numbers: map[any]int{},
		meter:  meter{budget: budget, counts: make([]int, len(program.locations))},
		memory: memory{allowance: leastAllowance},
		state: lua.NewState(lua.Options{
			SkipOpenLibs: true, CallStackSize: maxCallDepth, RegistrySize: 128, RegistryGrowStep: 512, RegistryMaxSize: maxStackValues,
		}),
	}
	vm.state.G.MainThread, vm.state.G.CurrentThread, vm.Globals = vm.state, vm.state, vm.state.G.Global
	vm.watch(vm.state)
	vm.openLibraries()
	return vm
}

// Of returns the VM that is calling a Go function.
func Of(l *lua.LState) *VM { return l.Context().(*thread).vm }

// Function wraps a Go function. Any number of VMs may share the result.
func Function(body lua.LGFunction) *lua.LFunction { return &lua.LFunction{IsG: true, GFunction: body} }

// Main is a file's top level, as a function whose globals are in env.
func (vm *VM) Main(file *File, env *lua.LTable) *lua.LFunction {
	main := vm.state.NewFunctionFromProto(file.main)
	main.Env = env
	return main
}

// Call runs a function under the budget, and returns its first result. A call that
// was halted is a hang, even if the code caught the error. Calls do not nest.
func (vm *VM) Call(function lua.LValue, arguments ...lua.LValue) (lua.LValue, *fault.Fault) {
	l := vm.state
	vm.used, vm.halted, vm.line = 0, nil, 0
	l.Push(shielded)
	l.Push(function)
	for _, argument := range arguments {
		l.Push(argument)
	}
	err := l.PCall(1+len(arguments), 1, nil)
	result := l.Get(1)
	l.SetTop(0)
	switch {
	case vm.halted != nil:
		return lua.LNil, vm.halted
	case err != nil:
		return lua.LNil, vm.describe(thrown(err))
	}
	return result, nil
}

// shielded calls its first argument with the rest.
var shielded = Function(func(l *lua.LState) int {
	// An error closes the upvalues of every frame that it can see, which would part the
	// locals of the functions that survive it from their closures. So it sees none.
	own := frameOf(l)
	caller := own.Parent
	own.Parent = nil
	defer func() {
		if value := recover(); value != nil {
			if _, ofLua := value.(*lua.ApiError); !ofLua {
				l.RaiseError("%v", value)
			}
			panic(value)
		}
	}()
	l.Call(l.GetTop()-1, lua.MultRet)
	own.Parent = caller
	return l.GetTop()
})

// thrown is the value behind an error of PCall.
func thrown(err error) lua.LValue {
	return err.(*lua.ApiError).Object //nolint:errorlint // PCall returns no other
}

var placedMessage = regexp.MustCompile(`(?s)^(.+?):(\d+): (.*)`)

func (vm *VM) describe(value lua.LValue) *fault.Fault {
	failure := &fault.Fault{Kind: fault.Crash, Message: lua.LVAsString(value), Location: vm.Location()}
	if !lua.LVCanConvToString(value) {
		failure.Message = "the error was a " + value.Type().String()
	}
	failure.Message = figure.Clip(failure.Message, 1000)
	// An error that has passed through a coroutine or a handler has several places, and the last is its own.
	for {
		parts := placedMessage.FindStringSubmatch(failure.Message)
		if parts == nil || vm.program.file(parts[1]) == nil {
			break
		}
		failure.Location, failure.Message = parts[1]+":"+parts[2], parts[3]
	}
	if failure.Message == "attempt to call a non-function object" && failure.Location == vm.Location() && vm.line != 0 {
		for _, call := range vm.proto.DbgCalls {
			if call.Pc == vm.pc && call.Name != "?" {
				failure.Message = fmt.Sprintf("attempt to call %.100s, which is not a function", call.Name)
			}
		}
	}
	failure.Message = figure.CleanLines(failure.Message)
	return failure
}

// Location is the file and line of the last instruction that ran.
func (vm *VM) Location() string { return vm.program.locations[vm.line] }

// Print shows a line to the user, up to a limit for the whole program.
func (vm *VM) Print(format string, values ...any) {
	fmt.Fprintln(&subprocess.Lines{Printer: vm.program.printer}, fmt.Sprintf(format, values...))
}
