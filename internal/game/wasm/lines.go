package wasm

import (
	"cmp"
	"debug/dwarf"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// readDWARF returns nil for a module that was built without -g.
func readDWARF(s *sections) *dwarf.Data {
	c := s.custom
	data, err := dwarf.New(c[".debug_abbrev"], nil, nil, c[".debug_info"], c[".debug_line"], nil, c[".debug_ranges"], c[".debug_str"])
	if err != nil {
		return nil
	}
	for _, name := range []string{".debug_addr", ".debug_line_str", ".debug_str_offsets", ".debug_rnglists"} {
		_ = data.AddSection(name, c[name]) // it refuses only other names
	}
	return data
}

// frame is one call in a world's stack. Its file is empty where that is unknown.
type frame struct {
	function, file string
	line           int
}

func (f frame) location() string {
	if f.file == "" || f.line == 0 {
		return ""
	}
	file := filepath.FromSlash(f.file)
	if here, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(here, file); err == nil && filepath.IsLocal(relative) {
			file = relative
		}
	}
	return fmt.Sprintf("%s:%d", file, f.line)
}

var libraryFile = regexp.MustCompile(`(^|/)(simulate\.h$|libc-(top|bottom)-half/|dlmalloc/|rustc(-[\d.]+)?/|library/(std|core|alloc|panic_abort)/|c\+\+/v?\d+/|libcxx(abi)?/|compiler-rt/|lib/std/)`)

// isGames reports whether a frame is known to be in the game's code, and not in its language's library or our header.
func (f frame) isGames() bool { return f.line != 0 && !libraryFile.MatchString(f.file) }

// frames returns the calls at an offset of the rewritten code, the innermost first.
// There are several where functions were inlined into the one that is named.
func (m *module) frames(function string, offset int) []frame {
	pc := uint64(m.original(offset))
	if pc == 0 {
		return nil // it is code of ours
	}
	known, found := m.framesAt.Load(pc)
	if !found {
		frames := lookUp(m.dwarf, pc)
		frames[len(frames)-1].function = cmp.Or(frames[len(frames)-1].function, function)
		known, _ = m.framesAt.LoadOrStore(pc, frames)
	}
	return known.([]frame)
}

// lookUp returns at least one frame.
func lookUp(data *dwarf.Data, pc uint64) (frames []frame) {
	if data == nil {
		return []frame{{}}
	}
	covers := func(e *dwarf.Entry) bool {
		ranges, _ := data.Ranges(e) // what cannot be read covers nothing
		// The linker puts the functions that it drops at 0, or at the top.
		return slices.ContainsFunc(ranges, func(r [2]uint64) bool { return r[0] != 0 && r[0] <= pc && pc < r[1] })
	}
	var lines *dwarf.LineReader
	var innermost frame
	for r := data.Reader(); ; {
		e, _ := r.Next()
		if e == nil || e.Tag == dwarf.TagCompileUnit && lines != nil {
			break
		}
		switch isCode := e.Tag == dwarf.TagCompileUnit || e.Tag == dwarf.TagSubprogram || e.Tag == dwarf.TagInlinedSubroutine; {
		case !isCode:
		case !covers(e):
			r.SkipChildren()
		case e.Tag == dwarf.TagCompileUnit:
			if lines, _ = data.LineReader(e); lines != nil {
				innermost = lineAt(lines, pc)
			}
		default:
			if line, inlined := e.Val(dwarf.AttrCallLine).(int64); inlined && len(frames) > 0 && lines != nil {
				frames[0].file, frames[0].line = fileOf(lines, e, dwarf.AttrCallFile), int(line)
			}
			frames = slices.Insert(frames, 0, frame{function: nameOf(data, e)})
		}
	}
	if len(frames) == 0 {
		return []frame{innermost}
	}
	frames[0].file, frames[0].line = innermost.file, innermost.line
	return frames
}

// lineAt reads every row, since the sequences of a table need not be in order.
// For code that has no line, it gives that of the code before.
func lineAt(lines *dwarf.LineReader, pc uint64) (found frame) {
	var last frame
	from := pc + 1
	for row := (dwarf.LineEntry{}); lines.Next(&row) == nil; {
		if from <= pc && pc < row.Address {
			found = last
		}
		if from = row.Address; row.EndSequence {
			from, last = pc+1, frame{}
		} else if row.File != nil && row.Line != 0 {
			last = frame{file: path.Clean(row.File.Name), line: row.Line}
		}
	}
	return found
}

func fileOf(lines *dwarf.LineReader, e *dwarf.Entry, attribute dwarf.Attr) string {
	index, _ := e.Val(attribute).(int64)
	if files := lines.Files(); index >= 0 && index < int64(len(files)) && files[index] != nil {
		return path.Clean(files[index].Name)
	}
	return ""
}

// declaration follows an inlined call to its function, and a definition to its declaration, until one has a name.
func declaration(data *dwarf.Data, e *dwarf.Entry) *dwarf.Entry {
	for range 4 {
		next, refers := cmp.Or(e.Val(dwarf.AttrAbstractOrigin), e.Val(dwarf.AttrSpecification)).(dwarf.Offset)
		if e.Val(dwarf.AttrName) != nil || !refers {
			break
		}
		r := data.Reader()
		r.Seek(next)
		if referred, _ := r.Next(); referred != nil {
			e = referred
		}
	}
	return e
}

func nameOf(data *dwarf.Data, e *dwarf.Entry) string {
	name, _ := declaration(data, e).Val(dwarf.AttrName).(string)
	return name
}

// tracedCall is a frame of wazero's stack trace: its module, function and signature, and then its offset.
var tracedCall = regexp.MustCompile(`\n\t[^.\n]*\.([^\n]*)\([^\n]*\n\t\t0x([0-9a-f]+): `)

// readTrace parts an error of wazero's into what happened and where, since it offers the stack only as text.
func (m *module) readTrace(err error) (what string, frames []frame) {
	what, trace, _ := strings.Cut(err.Error(), "\nwasm stack trace:")
	for _, call := range tracedCall.FindAllStringSubmatch(trace, -1) {
		offset, _ := strconv.ParseUint(call[2], 16, 31) // it matched as one
		frames = append(frames, m.frames(call[1], int(offset))...)
	}
	return strings.TrimSuffix(strings.TrimPrefix(what, "wasm error: "), " (recovered by wazero)"), frames
}
