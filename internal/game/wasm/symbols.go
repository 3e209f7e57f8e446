package wasm

import (
	"cmp"
	"debug/dwarf"
	"encoding/binary"
	"path"
	"slices"
)

// symbols are what DWARF says of the game's own variables. The game is the source files in
// the folder of the one that has its hooks. Any other code is a library, such as its solver.
type symbols struct {
	statics []static
	// own has the game's structs, and defined those with names, for a file that only declares one.
	own     map[*dwarf.StructType]bool
	defined map[string]*dwarf.StructType
	// classes have the fields of the structs that have base classes or static members.
	classes map[*dwarf.StructType][]*dwarf.StructField
}

type static struct {
	name    string
	address uint32
	kind    dwarf.Type
}

func readSymbols(data *dwarf.Data) *symbols {
	s := &symbols{own: map[*dwarf.StructType]bool{}, defined: map[string]*dwarf.StructType{}, classes: map[*dwarf.StructType][]*dwarf.StructField{}}
	if data == nil {
		return s
	}
	type declared struct {
		entry  *dwarf.Entry
		folder string
	}
	var found []declared
	var lines *dwarf.LineReader
	var gameFolder string
	var parents []dwarf.Offset
	for r := data.Reader(); ; {
		e, _ := r.Next()
		if e == nil {
			break
		}
		switch last := len(parents) - 1; {
		case e.Children:
			parents = append(parents, e.Offset)
		case last < 0:
		case e.Tag == 0:
			parents = parents[:last]
		case e.Tag == dwarf.TagInheritance, e.Tag == dwarf.TagMember && e.Val(dwarf.AttrDeclaration) != nil:
			s.amendClass(data, parents[last], e)
		}
		if e.Tag == dwarf.TagCompileUnit {
			lines, _ = data.LineReader(e) // a unit with no lines is passed over
		}
		isStruct := e.Tag == dwarf.TagStructType || e.Tag == dwarf.TagClassType
		if lines == nil || !isStruct && (e.Tag != dwarf.TagVariable || staticAddress(e) == 0) {
			continue
		}
		file, name := fileOf(lines, declaration(data, e), dwarf.AttrDeclFile), nameOf(data, e)
		if name == "sim_game" || name == "SimWorld" && gameFolder == "" && file != "" {
			gameFolder = path.Dir(file)
		}
		// Rust gives its structs no file.
		if name == "SimWorld" || name == "SimBody" || file != "" && (name != "" || isStruct) && path.Base(file) != "simulate.h" {
			found = append(found, declared{e, path.Dir(file)})
		}
	}
	for _, d := range found {
		name := nameOf(data, d.entry)
		if d.entry.Tag == dwarf.TagVariable {
			offset, _ := cmp.Or(d.entry.Val(dwarf.AttrType), declaration(data, d.entry).Val(dwarf.AttrType)).(dwarf.Offset)
			// Of the C library's variables, games depend on one: the seed of rand.
			if kind, err := data.Type(offset); err == nil && !isConstant(kind) && (d.folder == gameFolder || name == "seed" && isNumber(kind)) {
				s.statics = append(s.statics, static{name, staticAddress(d.entry), kind})
			}
			continue
		}
		if d.folder != gameFolder && name != "SimWorld" && name != "SimBody" {
			continue
		}
		kind, _ := data.Type(d.entry.Offset) // what cannot be read stays unnamed
		if t, ok := kind.(*dwarf.StructType); ok && !t.Incomplete {
			s.own[t], s.defined[name] = true, t
		}
	}
	slices.SortStableFunc(s.statics, func(a, b static) int { return cmp.Compare(a.kind.Size(), b.kind.Size()) })
	return s
}

// amendClass does what debug/dwarf does not: it makes a base class a field with no name, and takes a static member away.
func (s *symbols) amendClass(data *dwarf.Data, at dwarf.Offset, member *dwarf.Entry) {
	kind, _ := data.Type(at) // what cannot be read stays unnamed
	class, ok := kind.(*dwarf.StructType)
	if !ok {
		return
	}
	fields := slices.Clone(s.fields(class))
	baseAt, _ := member.Val(dwarf.AttrType).(dwarf.Offset)
	if offset, fixed := member.Val(dwarf.AttrDataMemberLoc).(int64); member.Tag == dwarf.TagMember {
		fields = slices.DeleteFunc(fields, func(f *dwarf.StructField) bool { return f.Name == member.Val(dwarf.AttrName) })
	} else if base, err := data.Type(baseAt); err == nil && fixed {
		fields = append(fields, &dwarf.StructField{Type: base, ByteOffset: offset})
	}
	s.classes[class] = fields
}

func (s *symbols) fields(t *dwarf.StructType) []*dwarf.StructField {
	if fields, amended := s.classes[t]; amended {
		return fields
	}
	return t.Field
}

// definition returns the game's struct that a pointer leads to, or nil if it leads to anything else.
func (s *symbols) definition(pointer *dwarf.PtrType) *dwarf.StructType {
	switch target, ok := bare(pointer.Type).(*dwarf.StructType); {
	case ok && s.own[target]:
		return target
	case ok && target.Incomplete:
		return s.defined[target.StructName]
	}
	return nil
}

// staticAddress returns 0 unless a variable lies whole at a fixed address that the linker kept.
func staticAddress(e *dwarf.Entry) uint32 {
	const opAddress = 0x03
	if location, _ := e.Val(dwarf.AttrLocation).([]byte); len(location) == 5 && location[0] == opAddress {
		if address := binary.LittleEndian.Uint32(location[1:]); int32(address) > 0 {
			return address
		}
	}
	return 0
}

// bare takes a type's aliases and qualifiers off.
func bare(kind dwarf.Type) dwarf.Type {
	for range maxDepth {
		switch t := kind.(type) {
		case *dwarf.TypedefType:
			kind = t.Type
		case *dwarf.QualType:
			kind = t.Type
		}
	}
	return kind
}

func isConstant(kind dwarf.Type) bool {
	if array, ok := kind.(*dwarf.ArrayType); ok {
		kind = array.Type
	}
	qualified, ok := kind.(*dwarf.QualType)
	return ok && qualified.Qual == "const"
}

func isNumber(kind dwarf.Type) bool {
	switch bare(kind).(type) {
	case *dwarf.FloatType, *dwarf.IntType, *dwarf.UintType, *dwarf.CharType, *dwarf.UcharType, *dwarf.BoolType, *dwarf.EnumType:
		return slices.Contains([]int64{1, 2, 4, 8}, bare(kind).Size())
	}
	return false
}
