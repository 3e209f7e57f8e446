package luavm

import (
	"fmt"
	"unsafe"

	lua "github.com/yuin/gopher-lua"
)

// Go's collector cannot tell one VM's memory from another's, and would not give the same answer
// twice. So the VM adds up what it makes, and now and then counts what can still be reached.

const (
	maxHeldBytes = 256 << 20
	// leastAllowance is made between two counts.
	leastAllowance = 16 << 20
)

// About what the VM's values take.
const (
	slotBytes   = 16
	objectBytes = 80
	keyBytes    = 100
	tableBytes  = 100
	// hashBytes comes with a table's first key that is not an index.
	hashBytes   = 1500
	threadBytes = 24 << 10
)

type memory struct {
	// held is as of the last count. Since then the VM has made more, and it counts again past the allowance.
	held, made, allowance int
}

// Held is about how many bytes the VM's values took when they were last counted.
func (vm *VM) Held() int { return vm.held }

func (vm *VM) allocate(size int) {
	if vm.made += size; vm.made <= vm.allowance || vm.halted != nil {
		return
	}
	if vm.CountMemory(); vm.held+size > maxHeldBytes {
		vm.halt(fmt.Sprintf("the scripts hold more than %d MiB", maxHeldBytes>>20))
	}
	vm.made = size
}

// CountMemory brings Held up to date.
func (vm *VM) CountMemory() {
	c := census{seen: map[any]bool{}, bytes: len(vm.numbers) * objectBytes}
	c.meet(vm.Globals, vm.state)
	if vm.Kept != nil {
		c.meet(vm.Kept()...)
	}
	for _, module := range vm.modules {
		c.meet(module)
	}
	for len(c.waiting) > 0 {
		last := c.waiting[len(c.waiting)-1]
		c.waiting = c.waiting[:len(c.waiting)-1]
		c.open(last)
	}
	vm.held, vm.made = c.bytes, 0
	if vm.allowance = max(min(4*vm.held, maxHeldBytes-vm.held), leastAllowance); vm.held > maxHeldBytes {
		vm.allowance = 0
	}
}

// census adds up the values that can be reached from some. The order of its visits changes nothing.
type census struct {
	bytes   int
	seen    map[any]bool
	waiting []lua.LValue
}

// longText names a string by its memory, so that one which is held in many places counts once.
type longText struct {
	start *byte
	size  int
}

func (c *census) meet(values ...lua.LValue) {
	for _, value := range values {
		switch v := value.(type) {
		case lua.LString:
			if len(v) <= objectBytes || c.first(longText{unsafe.StringData(string(v)), len(v)}) {
				c.bytes += len(v)
			}
		case *lua.LUserData:
			c.bytes += objectBytes
		case *lua.LTable, *lua.LFunction, *lua.LState:
			if c.first(v) {
				c.waiting = append(c.waiting, v)
			}
		}
	}
}

func (c *census) first(key any) bool {
	before := len(c.seen)
	c.seen[key] = true
	return len(c.seen) > before
}

func (c *census) open(value lua.LValue) {
	switch v := value.(type) {
	case *lua.LTable:
		c.bytes += tableBytes + cap(*arrayOf(v))*slotBytes + len(keysOf(v))*keyBytes + min(len(keysOf(v)), 1)*hashBytes
		c.meet(v.Metatable)
		c.meet(*arrayOf(v)...)
		for _, key := range keysOf(v) {
			c.meet(key, v.RawGetH(key))
		}
	case *lua.LFunction:
		if c.bytes += objectBytes; !v.IsG {
			c.meet(v.Env)
		}
		for _, upvalue := range v.Upvalues {
			if upvalue != nil {
				c.meet(upvalue.Value())
			}
		}
	case *lua.LState:
		c.bytes += threadBytes
		c.meet(stackOf(v)...)
	}
}
