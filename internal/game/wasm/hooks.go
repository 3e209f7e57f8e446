package wasm

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tetratelabs/wazero/api"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/model/fault"
)

// hook is a function that a module exports. docs/reference/wasm.md describes them.
type hook int

const (
	start hook = iota
	initialize
	describe
	lacks
	buffer
	open
	createBody
	removeBody
	readPose
	writePose
	step
	applyIntent
	readState
	writeState
	setKinematic
	proxyRange
	update
	configureWorld
	hookCount
)

var hooks = [hookCount]struct {
	name, signature string
	required        bool
}{
	start:          {startExport, "()", false},
	initialize:     {"_initialize", "()", false},
	describe:       {"sim_describe", "() i32", false},
	lacks:          {"sim_lacks", "() i32", false},
	buffer:         {"sim_buffer", "(i32) i32", true},
	open:           {"sim_open", "(i32) i32", true},
	createBody:     {"sim_create_body", "(i32, i32, i32) i32", true},
	removeBody:     {"sim_remove_body", "(i32, i32)", true},
	readPose:       {"sim_read_pose", "(i32, i32, i32)", true},
	writePose:      {"sim_write_pose", "(i32, i32, i32)", true},
	step:           {"sim_step", "(i32, f64)", true},
	applyIntent:    {"sim_apply_intent", "(i32, i32, i32)", false},
	readState:      {"sim_read_state", "(i32, i32, i32)", false},
	writeState:     {"sim_write_state", "(i32, i32, i32)", false},
	setKinematic:   {"sim_set_kinematic", "(i32, i32)", false},
	proxyRange:     {"sim_proxy_range", "(i32) f64", false},
	update:         {"sim_update", "(i32, f64)", false},
	configureWorld: {"sim_configure", "(i32, i32)", false},
}

func signature(f api.FunctionDefinition) string {
	list := func(types []api.ValueType) string {
		var names []string
		for _, t := range types {
			names = append(names, api.ValueTypeName(t))
		}
		return strings.Join(names, ", ")
	}
	return strings.TrimSpace(fmt.Sprintf("(%s) %s", list(f.ParamTypes()), list(f.ResultTypes())))
}

// checkLinks holds a module's exports and imports against ours.
func (m *module) checkLinks() error {
	exports := m.compiled.ExportedFunctions()
	for i, h := range hooks {
		if m.has[i] = exports[h.name] != nil; m.has[i] && signature(exports[h.name]) != h.signature {
			return fmt.Errorf("its export %s is %s, and must be %s", h.name, signature(exports[h.name]), h.signature)
		}
	}
	if missing := m.missing(); missing != "" {
		return fmt.Errorf("it does not export %s; in C or C++, define SIMULATE_MAIN and include simulate.h, as `simulate init c` shows", missing)
	}
	if exports["_start"] != nil {
		return errors.New("it exports _start, so it is a program, and a world is a library; link it with -mexec-model=reactor")
	}
	memory := m.compiled.ExportedMemories()["memory"]
	if memory == nil {
		return errors.New(`it does not export its memory as "memory"`)
	}
	if size := uint64(memory.Min()) * pageSize; size > m.memoryLimit {
		return fmt.Errorf("it starts with %d MB of memory, where the limit is %d MB; raise world.memory_mb", (size+1<<20-1)>>20, m.memoryLimit>>20)
	}
	for _, wanted := range m.compiled.ImportedFunctions() {
		from, name, _ := wanted.Import()
		var given api.FunctionDefinition
		if provider := m.runtime.Module(from); provider != nil {
			given = provider.ExportedFunctionDefinitions()[name]
		}
		if given == nil {
			return fmt.Errorf("it imports %.100q from %.100q, which nothing provides; link that function in, since a world can import only from wasi_snapshot_preview1 and simulate", name, from)
		}
		if signature(given) != signature(wanted) {
			return fmt.Errorf("its import %s is %s, and must be %s", name, signature(wanted), signature(given))
		}
	}
	return nil
}

func (m *module) missing() string {
	var names []string
	for i, h := range hooks {
		if h.required && !m.has[i] {
			names = append(names, h.name)
		}
	}
	return strings.Join(names, ", ")
}

// probe starts one instance, for its description and for which of its exports have no hook behind them.
func (m *module) probe() (description []byte, err error) {
	h := m.newHost(nil)
	defer h.Close() //nolint:errcheck // it cannot fail
	defer func() {
		if value := recover(); value != nil {
			failure, ok := value.(*fault.Fault)
			if err = failure; !ok {
				panic(value)
			}
		}
	}()
	in := h.newInstance()
	in.begin()
	description = []byte("{}")
	if m.has[describe] {
		description = []byte(in.text(uint32(in.call(describe, arguments{}))))
	}
	if m.has[lacks] {
		lacking := strings.Fields(in.text(uint32(in.call(lacks, arguments{}))))
		for i, h := range hooks {
			m.has[i] = m.has[i] && !slices.Contains(lacking, h.name)
		}
	}
	if missing := m.missing(); missing != "" {
		return nil, fmt.Errorf("%s lacks %s; fill in %s of sim_game", figure.Clean(m.name), missing, strings.ReplaceAll(missing, "sim_", "."))
	}
	return description, nil
}
