// Package luavm compiles Lua 5.1, and runs it on gopher-lua under a budget of
// instructions and memory, with no files, processes, network or clock.
//
// It knows nothing of rooms or players.
package luavm

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"simulate.example/simulate/internal/base/suggest"
	"simulate.example/simulate/internal/sys/subprocess"
	"simulate.example/simulate/scenarios"
)

// Runtime names the VM, whose instructions are the ones that are counted.
const Runtime = "gopher-lua 1.1.2"

// Limits on a program.
const (
	maxFileBytes = 1 << 20
	maxFiles     = 256
)

//go:embed builtin/*.lua
var builtins embed.FS

// Program is some compiled files, and all that they require. Any number of VMs may share it.
type Program struct {
	// Entries are the files that the scenario names, in its order.
	Entries []*File
	// Build changes whenever a file does.
	Build string
	// Strings are all that the code spells out.
	Strings []string

	// counted are the globals whose count is read, and assigned the names that anything is stored under.
	counted, assigned []string

	scenario *scenarios.Scenario
	printer  *subprocess.Printer
	files    []*File
	// locations has each "file:line", and lineOf the index there of each instruction of each function.
	locations []string
	lineOf    map[*lua.FunctionProto][]int32
}

// File is one compiled file.
type File struct {
	// Name is its path from the scenario's folder.
	Name string
	// path is empty for a built-in script.
	path     string
	main     *lua.FunctionProto
	requires map[string]*File
}

// Scripts compiles a scenario's scripts. It returns nil if there are none.
func Scripts(scenario *scenarios.Scenario) (*Program, error) {
	return load(scenario, "script", scenario.Scripts, func(i int) string { return fmt.Sprint("scripts.", i) })
}

// World compiles a scenario's world, which is in Lua.
func World(scenario *scenarios.Scenario) (*Program, error) {
	return load(scenario, "world", []string{scenario.World.Lua}, func(int) string { return "world" })
}

// Paths lists the files that were read, by absolute path.
func (p *Program) Paths() (paths []string) {
	for _, file := range p.files {
		if file.path != "" {
			paths = append(paths, file.path)
		}
	}
	return paths
}

func load(scenario *scenarios.Scenario, speaker string, names []string, key func(int) string) (*Program, error) {
	if len(names) == 0 {
		return nil, nil
	}
	if err := checkInternals(); err != nil {
		return nil, err
	}
	p := &Program{
		scenario: scenario, printer: &subprocess.Printer{To: os.Stderr, Name: speaker},
		locations: []string{""}, lineOf: map[*lua.FunctionProto][]int32{},
	}
	var mistakes []error
	for i, name := range names {
		file, err := p.addEntry(name)
		if err == nil && slices.Contains(p.Entries, file) {
			err = fmt.Errorf("%s is listed twice; remove one", file.Name)
		}
		if _, placed := errors.AsType[*syntaxError](err); err != nil && !placed {
			err = fmt.Errorf("%s: %w", scenario.Where(key(i)), err)
		}
		p.Entries, mistakes = append(p.Entries, file), append(mistakes, err)
	}
	if err := errors.Join(mistakes...); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Program) addEntry(name string) (*File, error) {
	if scenarios.IsLua(name) {
		path := p.scenario.Path(name)
		return p.addFile(path, filepath.Dir(path))
	}
	text, err := builtins.ReadFile("builtin/" + strings.ToLower(name) + ".lua")
	if err != nil {
		known, _ := fs.Glob(builtins, "builtin/*") // the pattern is valid
		for i := range known {
			known[i] = strings.TrimSuffix(filepath.Base(known[i]), ".lua")
		}
		return nil, fmt.Errorf("%s, or a .lua file", suggest.Unknown("built-in script", name, known))
	}
	return p.add(&File{Name: strings.ToLower(name) + ".lua"}, text, "")
}

// addFile compiles a file once. The root is the folder of the entry that led to it.
func (p *Program) addFile(path, root string) (*File, error) {
	name, err := filepath.Rel(p.scenario.Dir, path)
	if err != nil {
		name = path
	}
	file := &File{Name: filepath.ToSlash(name), path: path}
	if !isFile(path) {
		return nil, fmt.Errorf("there is no file %s; paths start from the scenario's folder", file.Name)
	}
	source, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer source.Close() //nolint:errcheck // only read
	text, err := io.ReadAll(io.LimitReader(source, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	return p.add(file, text, root)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func (p *Program) add(file *File, text []byte, root string) (_ *File, err error) {
	switch known := p.file(file.Name); {
	case known != nil && known.path == file.path:
		return known, nil
	case known != nil:
		return nil, fmt.Errorf("a file and a built-in script are both called %s; rename the file", file.Name)
	case len(p.files) == maxFiles:
		return nil, fmt.Errorf("the scripts require more than %d files", maxFiles)
	case len(text) > maxFileBytes:
		return nil, fmt.Errorf("%s is over the limit of 1 MiB; split it, and require the parts", file.Name)
	}
	if file.main, err = compile(file.Name, text); err != nil {
		return nil, err
	}
	p.files, file.requires = append(p.files, file), map[string]*File{}
	sum := sha256.Sum256(slices.Concat([]byte(p.Build), bytes.ReplaceAll(bytes.TrimPrefix(text, byteOrderMark), []byte("\r\n"), []byte("\n"))))
	p.Build = fmt.Sprintf("%x", sum[:8])
	for _, name := range p.index(file.main, map[int]int32{}) {
		if path := findModule(name, filepath.Dir(file.path), root, p.scenario.Dir); path != "" {
			if file.requires[name], err = p.addFile(path, root); err != nil {
				return nil, err
			}
		}
	}
	return file, nil
}

func (p *Program) file(name string) *File {
	if at := slices.IndexFunc(p.files, func(f *File) bool { return f.Name == name }); at >= 0 {
		return p.files[at]
	}
	return nil
}

// findModule returns "" for one that is not there, which is an error only if the code gets as far as requiring it.
func findModule(name string, folders ...string) string {
	stem := filepath.FromSlash(strings.ReplaceAll(strings.TrimPrefix(name, "./"), ".", "/"))
	for _, folder := range folders {
		for _, path := range []string{stem + ".lua", filepath.Join(stem, "init.lua")} {
			if filepath.IsLocal(path) && isFile(filepath.Join(folder, path)) {
				return filepath.Join(folder, path)
			}
		}
	}
	return ""
}

func (p *Program) noteNames(proto *lua.FunctionProto, pc int) {
	switch at := instruction(proto.Code[pc]); {
	case at.opcode() == lua.OP_SETGLOBAL:
		p.assigned = append(p.assigned, at.constant(lua.OP_SETGLOBAL, proto))
	case at.opcode() == lua.OP_SETTABLEKS && at.b() >= firstConstant:
		p.assigned = append(p.assigned, proto.Constants[at.b()-firstConstant].String())
	case at.opcode() == lua.OP_GETTABLEKS && at.c() >= firstConstant && pc > 0 && proto.Constants[at.c()-firstConstant] == lua.LString("count"):
		if before := instruction(proto.Code[pc-1]); before.a() == at.b() {
			p.counted = append(p.counted, before.constant(lua.OP_GETGLOBAL, proto))
		}
	}
}

// CountedGlobals lists the globals that the code never sets, and reads as in NAME.count. An engine would have made them.
func (p *Program) CountedGlobals() []string {
	own := New(p, 0, nil).Globals
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(p.counted))), func(name string) bool {
		return name == "" || slices.Contains(p.assigned, name) || own.RawGetString(name) != lua.LNil
	})
}

// index numbers the lines of a function and of those inside it, and returns the names that they require.
func (p *Program) index(proto *lua.FunctionProto, numbered map[int]int32) (required []string) {
	lines, line := make([]int32, len(proto.Code)), max(proto.LineDefined, 1)
	for pc, code := range proto.Code {
		if line = cmp.Or(proto.DbgSourcePositions[pc], line); numbered[line] == 0 {
			numbered[line] = int32(len(p.locations))
			p.locations = append(p.locations, fmt.Sprintf("%s:%d", proto.SourceName, line))
		}
		lines[pc] = numbered[line]
		if pc > 0 && instruction(proto.Code[pc-1]).constant(lua.OP_GETGLOBAL, proto) == "require" {
			required = append(required, instruction(code).constant(lua.OP_LOADK, proto))
		}
		p.noteNames(proto, pc)
	}
	p.lineOf[proto] = lines
	for _, constant := range proto.Constants {
		if text, ok := constant.(lua.LString); ok {
			p.Strings = append(p.Strings, string(text))
		}
	}
	for _, inner := range proto.FunctionPrototypes {
		required = append(required, p.index(inner, numbered)...)
	}
	return required
}
