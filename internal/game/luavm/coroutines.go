package luavm

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// maxResumes is how deep coroutines may resume each other.
const maxResumes = 64

var coroutineFunctions = Functions{
	"create": createCoroutine, "resume": resume, "yield": yield,
	"wrap": func(l *lua.LState) int {
		createCoroutine(l)
		return Return(l, l.NewClosure(resumeWrapped, l.Get(-1)))
	},
	"status": func(l *lua.LState) int {
		if other := l.CheckThread(1); other != l && slices.Contains(Of(l).resumed, other) {
			return Return(l, lua.LString("normal"))
		}
		return Return(l, lua.LString(l.Status(l.CheckThread(1))))
	},
}

// createCoroutine gives the thread a context of ours. The VM would derive one that never asks.
func createCoroutine(l *lua.LState) int {
	if l.CheckFunction(1).IsG {
		l.ArgError(1, "Lua function expected")
	}
	chargeBytes(l, threadBytes)
	own := l.RemoveContext()
	stockFunction("coroutine", "create").GFunction(l)
	l.SetContext(own)
	Of(l).watch(l.CheckThread(l.GetTop()))
	return 1
}

func resume(l *lua.LState) int {
	vm, other := Of(l), l.CheckThread(1)
	switch {
	case slices.Contains(vm.resumed, other):
		return Return(l, lua.LFalse, lua.LString("cannot resume non-suspended coroutine"))
	case len(vm.resumed) == maxResumes:
		return Return(l, lua.LFalse, lua.LString("stack overflow"))
	}
	// The VM neither fits the values to what the yield expects, nor survives one that is a body's last call.
	if waiting := other.Context().(*thread); waiting.last {
		waiting.last, other.Dead = false, true
		l.Replace(1, lua.LTrue)
		return l.GetTop()
	} else if waiting.wanted != lua.MultRet {
		l.SetTop(1 + waiting.wanted)
	}
	vm.resumed = append(vm.resumed, other)
	defer func() { vm.resumed = vm.resumed[:len(vm.resumed)-1] }()
	return stockFunction("coroutine", "resume").GFunction(l)
}

func resumeWrapped(l *lua.LState) int {
	l.Insert(l.Get(lua.UpvalueIndex(1)), 1)
	results := resume(l)
	if l.Get(-results) == lua.LFalse {
		l.Error(l.Get(-1), 0)
	}
	return results - 1
}

// yield refuses what Lua 5.1 does. The VM would lose its place.
func yield(l *lua.LState) int {
	for caller := frameOf(l).Parent; caller != nil; caller = caller.Parent {
		if caller.Fn.IsG || caller.running().opcode() != lua.OP_CALL && caller.running().opcode() != lua.OP_TAILCALL {
			return Fail(l, "attempt to yield outside a coroutine, or across pcall, a metamethod or an iterator")
		}
	}
	own, waiting := frameOf(l), l.Context().(*thread)
	waiting.wanted = own.NRet
	waiting.last = own.Parent != nil && own.Parent.Parent == nil && own.Parent.running().opcode() == lua.OP_TAILCALL
	return -1
}
