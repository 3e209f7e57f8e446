package luavm

import (
	"context"
	"errors"

	lua "github.com/yuin/gopher-lua"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/model/fault"
)

// bytesPerInstruction is how much copying counts as one instruction, and takes about as long.
const bytesPerInstruction = 64

// meter counts instructions.
type meter struct {
	budget, used int
	halted       *fault.Fault
	// The last instruction that ran is at pc in proto, whose lines are lineOf.
	pc     int
	line   int32
	proto  *lua.FunctionProto
	lineOf []int32
	// counts are by line, and counted lists the lines that have any.
	counts  []int
	counted []int32
}

// Used is how many instructions the last call took.
func (vm *VM) Used() int { return vm.used }

// DrainLines adds each line's instructions since it was last called to a table, by "file:line".
func (vm *VM) DrainLines(into map[string]int) {
	for _, line := range vm.counted {
		into[vm.program.locations[line]] += vm.counts[line]
		vm.counts[line] = 0
	}
	vm.counted = vm.counted[:0]
}

// thread is the context of one Lua thread. The VM asks it before every instruction whether to stop.
type thread struct {
	context.Context
	vm    *VM
	state *lua.LState
	// wanted is how many results the yield that it waits in must give, and last says that they end it.
	wanted int
	last   bool
}

func (vm *VM) watch(l *lua.LState) {
	l.SetContext(&thread{Context: context.Background(), vm: vm, state: l, wanted: lua.MultRet})
}

var stop = func() chan struct{} {
	closed := make(chan struct{})
	close(closed)
	return closed
}()

// costly has a bit for each opcode that may take memory, or long.
const costly = 1<<lua.OP_CONCAT | 1<<lua.OP_SETTABLE | 1<<lua.OP_NEWTABLE | 1<<lua.OP_CLOSURE | 1<<lua.OP_LEN | 1<<lua.OP_SETLIST

// Done counts an instruction. After a halt it stops every one, so catching the error gains nothing.
func (t *thread) Done() <-chan struct{} {
	vm, at := t.vm, frameOf(t.state)
	if vm.halted != nil {
		return stop
	}
	if proto := at.Fn.Proto; proto != vm.proto {
		vm.proto, vm.lineOf = proto, vm.program.lineOf[proto]
	}
	vm.pc, vm.line = at.Pc-1, vm.lineOf[at.Pc-1]
	if vm.spend(1); uint64(costly)>>at.running().opcode()&1 != 0 {
		t.foresee(at.running())
	}
	if vm.halted != nil {
		return stop
	}
	return nil
}

func (t *thread) Err() error { return errors.New(t.vm.halted.Message) }

// foresee charges for what an instruction is about to do.
func (t *thread) foresee(next instruction) {
	vm := t.vm
	switch next.opcode() {
	case lua.OP_NEWTABLE:
		vm.allocate(tableBytes + hashBytes)
	case lua.OP_CLOSURE:
		vm.allocate(objectBytes)
	case lua.OP_SETLIST:
		vm.allocate(t.state.GetTop() * slotBytes)
	case lua.OP_CONCAT:
		size := 0
		for register := next.b(); register <= next.c(); register++ {
			text, _ := t.operand(register).(lua.LString)
			size += len(text)
		}
		vm.spend(size / bytesPerInstruction)
		vm.allocate(size + slotBytes)
	case lua.OP_SETTABLE:
		if table, ok := t.operand(next.a()).(*lua.LTable); ok {
			vm.store(table, t.operand(next.b()))
		}
	case lua.OP_LEN:
		if table, ok := t.operand(next.b()).(*lua.LTable); ok {
			vm.length(table)
		}
	}
}

// operand is a register or a constant.
func (t *thread) operand(index int) lua.LValue {
	if index >= firstConstant {
		return t.vm.proto.Constants[index-firstConstant]
	}
	return t.state.Get(index + 1)
}

// store charges for a key that is about to be set. The VM fills an array up to any whole key.
func (vm *VM) store(table *lua.LTable, key lua.LValue) {
	number, _ := key.(lua.LNumber)
	if number < 1 || number >= lua.LNumber(lua.MaxArrayIndex) || number != lua.LNumber(int(number)) {
		vm.allocate(keyBytes)
	} else if grown := (int(number) - len(*arrayOf(table))) * slotBytes; grown > 0 {
		if grown/bytesPerInstruction > vm.budget/2 && grown/bytesPerInstruction > vm.budget-vm.used {
			vm.halt(vm.overBudget() + ": this VM fills a table up to the key " + number.String() + ", so use a string for so large a key")
		}
		vm.spend(grown / bytesPerInstruction)
		vm.allocate(grown)
	}
}

// length charges for the search back from the end of a table's array.
func (vm *VM) length(table *lua.LTable) int {
	length := table.Len()
	vm.spend((len(*arrayOf(table)) - length) / bytesPerInstruction)
	return length
}

func (vm *VM) spend(instructions int) {
	if instructions > vm.budget-vm.used {
		instructions = vm.budget - vm.used
		vm.halt(vm.overBudget())
	}
	if vm.counts[vm.line] == 0 && instructions > 0 {
		vm.counted = append(vm.counted, vm.line)
	}
	vm.used += instructions
	vm.counts[vm.line] += instructions
}

func (vm *VM) overBudget() string {
	return "script exceeded its instruction budget of " + figure.Count(vm.budget)
}

func (vm *VM) halt(why string) {
	if vm.halted == nil {
		vm.halted = &fault.Fault{Kind: fault.Hang, Message: why, Location: vm.Location()}
	}
}

// Charge counts work that a Go function is about to do for a script, and raises an error if that halts it.
func Charge(l *lua.LState, instructions int) {
	vm := Of(l)
	if vm.spend(instructions); vm.halted != nil {
		l.RaiseError("%s", vm.halted.Message)
	}
}

// chargeBytes is Charge for memory that is about to be filled.
func chargeBytes(l *lua.LState, size int) {
	Charge(l, size/bytesPerInstruction)
	Of(l).allocate(size)
	Charge(l, 0)
}
