package luavm

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"

	"simulate.example/simulate/internal/base/figure"
)

var byteOrderMark = []byte("\xef\xbb\xbf")

// syntaxError is a mistake that has its own place in a file.
type syntaxError struct {
	file    string
	line    int
	message string
}

func (e *syntaxError) Error() string {
	return figure.Clean(fmt.Sprintf("%s:%d: %s", e.file, e.line, figure.Clip(e.message, 300)))
}

// otherDialects matches what Luau or a later Lua would have taken.
var otherDialects = regexp.MustCompile("[-+*/%.]=|//|!=|[&|`]|<const>|<close>|\\bcontinue\\b|\\blocal \\w+:|\\(\\w+: ")

func compile(name string, text []byte) (proto *lua.FunctionProto, err error) {
	if bytes.HasPrefix(text, []byte("\xff\xfe")) || bytes.HasPrefix(text, []byte("\xfe\xff")) {
		return nil, &syntaxError{name, 1, "the file is UTF-16; save it as UTF-8"}
	}
	if bytes.HasPrefix(text, []byte("\x1bL")) {
		return nil, &syntaxError{name, 1, "the file is compiled bytecode; name its source"}
	}
	if text = bytes.TrimPrefix(text, byteOrderMark); bytes.HasPrefix(text, []byte("#")) {
		text = append([]byte("--"), text...)
	}
	defer func() {
		switch value := recover().(type) {
		case nil:
		case *syntaxError:
			err = value
		default:
			err = &syntaxError{name, 1, fmt.Sprint("the file cannot be compiled: ", value)}
		}
	}()
	chunk, err := parse.Parse(bytes.NewReader(text), name)
	if mistake, ok := errors.AsType[*parse.Error](err); ok {
		return nil, explainSyntax(name, text, mistake)
	}
	if err == nil {
		err = checkBounds(name, chunk)
	}
	if err == nil {
		proto, err = lua.Compile((&mender{file: name}).body(chunk), name)
	}
	if mistake, ok := errors.AsType[*lua.CompileError](err); ok {
		return nil, &syntaxError{name, max(mistake.Line, 1), mistake.Message}
	}
	return proto, err
}

func explainSyntax(name string, text []byte, mistake *parse.Error) error {
	lines := strings.Split(strings.TrimRight(string(text), " \t\r\n"), "\n")
	line, message := mistake.Pos.Line, strings.ToLower(mistake.Message)
	if line == parse.EOF {
		return &syntaxError{name, len(lines), message + " at the end of the file; an `end`, a bracket or a quote is missing"}
	}
	// The lexer gives only the first byte of such a character.
	if at := mistake.Pos.Column - 1; len(mistake.Token) == 1 && mistake.Token[0] >= utf8.RuneSelf && line >= 1 && line <= len(lines) && at >= 0 && at < len(lines[line-1]) {
		character, _ := utf8.DecodeRuneInString(lines[line-1][at:])
		return &syntaxError{name, line, fmt.Sprintf("the character %q can only be in a string or a comment; type it again in ASCII", character)}
	}
	message += fmt.Sprintf(" near %q", mistake.Token)
	// The parser often notices on the line after.
	for _, near := range lines[min(max(line-2, 0), len(lines)):min(max(line, 0), len(lines))] {
		code, _, _ := strings.Cut(near, "--")
		if found := otherDialects.FindString(code); found != "" {
			return &syntaxError{name, line, fmt.Sprintf("%s; this is Lua 5.1, which has no %q", message, found)}
		}
	}
	return &syntaxError{name, line, message}
}

// firstConstant is where an operand stops naming registers.
const firstConstant = 256

// instruction is one word of a function's code.
type instruction uint32

func (i instruction) opcode() int { return int(i >> 26) }
func (i instruction) a() int      { return int(i >> 18 & 0xff) }
func (i instruction) b() int      { return int(i & 0x1ff) }
func (i instruction) c() int      { return int(i >> 9 & 0x1ff) }

// constant is the string that the instruction names, if it has a certain opcode.
func (i instruction) constant(opcode int, proto *lua.FunctionProto) string {
	if at := int(i & 0x3ffff); i.opcode() == opcode && at < len(proto.Constants) {
		text, _ := proto.Constants[at].(lua.LString)
		return string(text)
	}
	return ""
}
