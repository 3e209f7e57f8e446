package luavm

import (
	"fmt"
	"reflect"

	"github.com/yuin/gopher-lua/ast"
)

// The compiler's time grows with the square of each of these.
const (
	maxChain    = 500
	maxLiterals = 20_000
)

// bounds refuses a file that would take minutes to compile.
type bounds struct {
	file     string
	literals map[string]bool
}

func checkBounds(file string, chunk []ast.Stmt) error {
	return (&bounds{file: file, literals: map[string]bool{}}).check(reflect.ValueOf(chunk), 0)
}

func (b *bounds) check(part reflect.Value, depth int) (err error) {
	switch part.Kind() {
	case reflect.Interface:
		if node, ok := part.Interface().(ast.PositionHolder); ok {
			if err = b.note(node, depth); err == nil {
				err = b.check(part.Elem(), depth+1)
			}
		}
	case reflect.Pointer:
		return b.check(part.Elem(), depth)
	case reflect.Slice:
		for i := 0; i < part.Len() && err == nil; i++ {
			err = b.check(part.Index(i), depth)
		}
	case reflect.Struct:
		for i := 0; i < part.NumField() && err == nil; i++ {
			err = b.check(part.Field(i), depth)
		}
	}
	return err
}

func (b *bounds) note(node ast.PositionHolder, depth int) error {
	switch literal := node.(type) {
	case *ast.StringExpr:
		b.literals[literal.Value] = true
	case *ast.NumberExpr:
		b.literals[literal.Value] = true
	case *ast.IdentExpr:
		b.literals[literal.Value] = true
	}
	switch {
	case depth > maxChain:
		return &syntaxError{b.file, max(node.Line(), 1), fmt.Sprintf("operators, branches or brackets are chained over %d deep; break them up", maxChain)}
	case len(b.literals) > maxLiterals:
		return &syntaxError{b.file, max(node.Line(), 1), fmt.Sprintf("the file has over %d different names, strings and numbers; split it, and require the parts", maxLiterals)}
	}
	return nil
}
