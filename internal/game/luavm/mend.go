package luavm

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// gopher-lua compiles some ordinary Lua to code that gives another result, with no error: after
// `a, b = b, a` both hold b. So before it sees a file, each such form is rewritten to one that
// means the same and that it compiles correctly. mend_test.go has an example of each.

const (
	// maxListItems is as far as the compiler can number the items of one constructor.
	maxListItems = 511 * 50
	// maxNesting is that of C's Lua.
	maxNesting = 200
	// No script can spell these names.
	afterLoop, spare = "(break)", "(spare)"
)

// mender rewrites one file. It panics with a [*syntaxError] at what it cannot rewrite.
type mender struct {
	file string
	// functions counts those that have been met.
	functions int
	// breaks are the places of those in the innermost loop.
	breaks []*ast.Stmt
	depth  int
}

func (m *mender) refuse(at ast.PositionHolder, format string, values ...any) {
	panic(&syntaxError{m.file, max(at.Line(), 1), fmt.Sprintf(format, values...)})
}

// nest counts a level, until its result is called.
func (m *mender) nest(at ast.PositionHolder) (leave func()) {
	if m.depth++; m.depth > maxNesting {
		m.refuse(at, "blocks, calls and tables nest over %d deep", maxNesting)
	}
	return func() { m.depth-- }
}

// placed gives a new node the line of another.
func placed[T ast.PositionHolder](node T, at ast.PositionHolder) T {
	node.SetLine(at.Line())
	node.SetLastLine(at.Line())
	return node
}

func block(at ast.PositionHolder, statements ...ast.Stmt) ast.Stmt {
	return placed(&ast.DoBlockStmt{Stmts: statements}, at)
}

// body mends the statements of a function. The compiler fails at a label that ends one.
func (m *mender) body(statements []ast.Stmt) []ast.Stmt {
	if m.statements(statements); len(statements) > 0 {
		if label, ok := statements[len(statements)-1].(*ast.LabelStmt); ok {
			return []ast.Stmt{block(label, statements...)}
		}
	}
	return statements
}

func (m *mender) statements(list []ast.Stmt) {
	for i := range list {
		m.statement(&list[i])
	}
}

func (m *mender) statement(place *ast.Stmt) {
	defer m.nest(*place)()
	switch s := (*place).(type) {
	case *ast.AssignStmt:
		m.expressions(s.Lhs)
		m.expressions(s.Rhs)
		*place = assignment(s)
	case *ast.LocalAssignStmt:
		// `local f = function` would see itself, as only `local function f` should. That one has a last line.
		if m.expressions(s.Exprs); len(s.Exprs) == 1 && s.LastLine() == 0 && is[*ast.FunctionExpr](s.Exprs[0]) {
			s.Exprs = append(s.Exprs, placed(&ast.NilExpr{}, s))
		}
	case *ast.FuncCallStmt:
		m.expression(&s.Expr)
	case *ast.FuncDefStmt:
		m.function(s.Func)
	case *ast.ReturnStmt:
		m.expressions(s.Exprs)
	case *ast.DoBlockStmt:
		m.statements(s.Stmts)
	case *ast.IfStmt:
		m.condition(&s.Condition)
		m.statements(s.Then)
		m.depth-- // an elseif is no deeper
		m.statements(s.Else)
		m.depth++
	case *ast.WhileStmt:
		if !is[*ast.TrueExpr](s.Condition) {
			m.condition(&s.Condition)
		}
		*place = m.loop(s, s.Stmts)
	case *ast.RepeatStmt:
		m.condition(&s.Condition)
		*place = m.loop(s, s.Stmts)
	case *ast.NumberForStmt:
		m.expression(&s.Init)
		m.expression(&s.Limit)
		m.expression(&s.Step)
		*place = m.loop(s, s.Stmts)
	case *ast.GenericForStmt:
		m.expressions(s.Exprs)
		// `in next, t` would start from whatever a register last held.
		if *place = m.loop(s, s.Stmts); len(s.Exprs) > 1 || !isMultiple(s.Exprs[0]) {
			three := placed(&ast.LocalAssignStmt{Exprs: s.Exprs}, s)
			s.Exprs = []ast.Expr{declare(three), declare(three), declare(three)}
			*place = block(s, three, *place)
		}
	case *ast.BreakStmt:
		m.breaks = append(m.breaks, place)
	case *ast.GotoStmt:
		*place = jump(s, s.Label)
	}
}

func is[T any](node any) bool {
	_, ok := node.(T)
	return ok
}

// declare adds a local to a statement, and returns a use of it.
func declare(locals *ast.LocalAssignStmt) ast.Expr {
	name := fmt.Sprintf("(value %d)", len(locals.Names))
	locals.Names = append(locals.Names, name)
	return placed(&ast.IdentExpr{Value: name}, locals)
}

// assignment works out all the values before it stores any. The compiler stores into a local while
// the rest may still read it, and leaves it as it was when an `and` stops early.
func assignment(s *ast.AssignStmt) ast.Stmt {
	if len(s.Lhs) == 1 && len(s.Rhs) == 1 {
		value := s.Rhs[0]
		risky := is[*ast.LogicalOpExpr](value) || !isMultiple(value) && (is[*ast.FuncCallExpr](value) || is[*ast.Comma3Expr](value))
		if !risky || !is[*ast.IdentExpr](s.Lhs[0]) {
			return s
		}
	}
	values := placed(&ast.LocalAssignStmt{}, s)
	// A table or a key is read first too, unless it is a constant or a name that the statement leaves alone.
	early := func(part *ast.Expr) {
		name, isName := (*part).(*ast.IdentExpr)
		if is[ast.ConstExpr](*part) || isName && !slices.ContainsFunc(s.Lhs, func(target ast.Expr) bool {
			other, ok := target.(*ast.IdentExpr)
			return ok && other.Value == name.Value
		}) {
			return
		}
		values.Exprs = append(values.Exprs, *part)
		*part = declare(values)
	}
	for _, target := range s.Lhs {
		if field, ok := target.(*ast.AttrGetExpr); ok {
			early(&field.Object)
			early(&field.Key)
		}
	}
	values.Exprs = append(values.Exprs, s.Rhs...)
	var stores []ast.Stmt
	for _, target := range s.Lhs {
		stores = append(stores, placed(&ast.AssignStmt{Lhs: []ast.Expr{target}, Rhs: []ast.Expr{declare(values)}}, s))
	}
	stores = append(stores, values)
	slices.Reverse(stores)
	return block(s, stores...)
}

// loop turns each break into a goto where it would go wrong. A break leaves the locals of inner
// blocks open to their closures, and a jump back to a jump lands anywhere.
func (m *mender) loop(loop ast.Stmt, body []ast.Stmt) ast.Stmt {
	outer, functions := m.breaks, m.functions
	m.breaks = nil
	m.statements(body)
	breaks := m.breaks
	if m.breaks = outer; len(breaks) == 0 || functions == m.functions && !opensWithBreak(body) {
		return loop
	}
	for _, place := range breaks {
		*place = jump(*place, afterLoop)
	}
	return block(loop, loop, placed(&ast.LabelStmt{Name: afterLoop}, loop))
}

// opensWithBreak reports whether a break may be the first thing to run, in a loop that has one.
func opensWithBreak(body []ast.Stmt) bool {
	return is[*ast.BreakStmt](body[0]) || is[*ast.DoBlockStmt](body[0]) || is[*ast.LabelStmt](body[0])
}

// jump is a goto. Unless it leaves a block with a captured local, it parts every local of the
// function from its closures. So it gets such a block, whose closure is never made.
func jump(at ast.Stmt, label string) ast.Stmt {
	capture := &ast.FunctionExpr{ParList: &ast.ParList{}, Stmts: []ast.Stmt{
		placed(&ast.ReturnStmt{Exprs: []ast.Expr{placed(&ast.IdentExpr{Value: spare}, at)}}, at),
	}}
	return block(at,
		placed(&ast.LocalAssignStmt{Names: []string{spare}}, at),
		placed(&ast.GotoStmt{Label: label}, at),
		placed(&ast.ReturnStmt{Exprs: []ast.Expr{placed(capture, at)}}, at),
	)
}

// condition makes a constant into a comparison, so that no loop opens with a jump.
func (m *mender) condition(place *ast.Expr) {
	if m.expression(place); is[ast.ConstExpr](*place) {
		operator, one := "~=", placed(&ast.NumberExpr{Value: "1"}, *place)
		if isTrue(*place) {
			operator = "=="
		}
		*place = placed(&ast.RelationalOpExpr{Operator: operator, Lhs: one, Rhs: one}, *place)
	}
}

func isTrue(constant ast.Expr) bool {
	return !is[*ast.NilExpr](constant) && !is[*ast.FalseExpr](constant)
}

func isMultiple(value ast.Expr) bool {
	call, isCall := value.(*ast.FuncCallExpr)
	dots, isDots := value.(*ast.Comma3Expr)
	return isCall && !call.AdjustRet || isDots && !dots.AdjustRet
}

// single puts a value in parentheses.
func single(value ast.Expr) ast.Expr {
	switch v := value.(type) {
	case *ast.FuncCallExpr:
		v.AdjustRet = true
	case *ast.Comma3Expr:
		v.AdjustRet = true
	}
	return value
}

func (m *mender) function(f *ast.FunctionExpr) {
	outer := m.breaks
	m.functions++
	f.Stmts, m.breaks = m.body(f.Stmts), outer
}

func (m *mender) expressions(list []ast.Expr) {
	for i := range list {
		m.expression(&list[i])
	}
}

func (m *mender) expression(place *ast.Expr) {
	switch e := (*place).(type) {
	case *ast.NumberExpr:
		e.Value = numeral(e.Value)
	case *ast.AttrGetExpr:
		m.expression(&e.Object)
		m.expression(&e.Key)
	case *ast.TableExpr:
		m.table(e)
	case *ast.FuncCallExpr:
		m.expression(&e.Func)
		m.expression(&e.Receiver)
		defer m.nest(e)()
		m.expressions(e.Args)
	case *ast.FunctionExpr:
		m.function(e)
	case *ast.LogicalOpExpr:
		m.expression(&e.Lhs)
		// A constant on the left would compile to a bare jump.
		if m.expression(&e.Rhs); is[ast.ConstExpr](e.Lhs) {
			if *place = e.Lhs; isTrue(e.Lhs) == (e.Operator == "and") {
				*place = single(e.Rhs)
			}
		}
	case *ast.UnaryNotOpExpr:
		if m.expression(&e.Expr); is[ast.ConstExpr](e.Expr) {
			if *place = placed(&ast.TrueExpr{}, e); isTrue(e.Expr) {
				*place = placed(&ast.FalseExpr{}, e)
			}
		}
	case *ast.RelationalOpExpr:
		m.expression(&e.Lhs)
		m.expression(&e.Rhs)
	case *ast.StringConcatOpExpr:
		m.expression(&e.Lhs)
		m.expression(&e.Rhs)
	case *ast.ArithmeticOpExpr:
		m.expression(&e.Lhs)
		m.expression(&e.Rhs)
	case *ast.UnaryMinusOpExpr:
		m.expression(&e.Expr)
	case *ast.UnaryLenOpExpr:
		m.expression(&e.Expr)
	}
}

// numeral respells a number. The compiler reads one that overflows, such as 1e999, as NaN.
func numeral(text string) string {
	spelled := text
	if strings.ContainsAny(text, "xX") {
		spelled += "p0"
	}
	number, err := strconv.ParseFloat(spelled, 64)
	if err != nil && !math.IsInf(number, 0) {
		return text
	}
	return strconv.FormatFloat(number, 'e', -1, 64)
}

// table mends a constructor. The compiler stores its items in batches, and stores a
// full batch a second time, from other registers, if anything but an item follows it.
func (m *mender) table(t *ast.TableExpr) {
	defer m.nest(t)()
	var items []*ast.Field
	repeats := false
	for i, field := range t.Fields {
		m.expression(&field.Key)
		m.expression(&field.Value)
		full := len(items) > 0 && len(items)%lua.FieldsPerFlush == 0
		switch {
		case field.Key != nil:
			single(field.Value) // in last place, a call's result would become an item too
			repeats = repeats || full
		case i == len(t.Fields)-1 && isMultiple(field.Value) && (full || repeats):
			m.refuse(field.Value, "this VM cannot end a list of %d items with several values; put the last in parentheses, or insert them afterwards", len(items))
		default:
			items = append(items, field)
		}
	}
	if len(items) > maxListItems {
		m.refuse(t, "this list has %d items, where the limit is %d; split it into rows", len(items), maxListItems)
	}
	for i := 0; repeats && i < len(items); i++ {
		items[i].Key = placed(&ast.NumberExpr{Value: strconv.Itoa(i + 1)}, items[i].Value)
		single(items[i].Value)
	}
}
