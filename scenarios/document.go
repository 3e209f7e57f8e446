package scenarios

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"simulate.example/simulate/internal/base/figure"
)

// Limits on a scenario file. Values and their text are counted with every alias expanded.
const (
	maxFileBytes     = 1 << 20
	maxDepth         = 32
	maxValues        = 100_000
	maxExpandedBytes = 16 << 20
	maxKeyBytes      = 256
	maxTextBytes     = 4096
	maxProblemsShown = 50
)

// place is a line of a file, or an override, which has no line.
type place struct {
	source string
	line   int
}

func (p place) String() string {
	if p.line == 0 {
		return p.source
	}
	return p.source + ":" + strconv.Itoa(p.line)
}

type problem struct {
	place
	message string
}

// document turns YAML into nodes, and gathers the mistakes found in them.
type document struct {
	problems     []problem
	values, text int
	pastLimit    bool
}

func (d *document) fail(at place, format string, args ...any) {
	if !d.full() {
		d.problems = append(d.problems, problem{at, figure.Clean(fmt.Sprintf(format, args...))})
	}
}

// full says that there are more mistakes than are shown, so reading can stop.
func (d *document) full() bool { return len(d.problems) > maxProblemsShown }

func (d *document) err() error {
	slices.SortStableFunc(d.problems, func(a, b problem) int { return cmp.Compare(a.line, b.line) })
	var lines []error
	for i, p := range d.problems {
		if i == maxProblemsShown {
			lines = append(lines, errors.New("and more"))
			break
		}
		lines = append(lines, fmt.Errorf("%s: %s", p.place, p.message))
	}
	return errors.Join(lines...)
}

// parseFile returns nil if the file cannot be read as keys and values.
func (d *document) parseFile(file string, data []byte) *node {
	root := d.parse(place{file, 1}, "", data)
	if root != nil && root.kind != yaml.MappingNode {
		d.fail(root.place, "a scenario is a set of keys and values; the least is `world: runner`")
		return nil
	}
	return root
}

// noBreakSpace is one where YAML needs a plain space. Text pasted from a page or a chat brings them.
var noBreakSpace = regexp.MustCompile(`(?m)(^ *-?|:)\x{a0}`)

// blameSpaces adds the likely cause of a file's mistakes, which no editor shows.
func (d *document) blameSpaces(file string, data []byte) {
	if at := noBreakSpace.FindIndex(data); at != nil && len(d.problems) > 0 {
		d.fail(place{file, 1 + bytes.Count(data[:at[0]], []byte("\n"))}, "this line has a no-break space; replace each in the file with a plain space")
	}
}

// version12 is a file's `%YAML 1.2`. The library reads that version's values, but refuses its number.
var version12 = regexp.MustCompile(`\A(\x{feff}?(?:[ \t]*(?:#[^\r\n]*|%TAG[^\r\n]*)?[\r\n])*%YAML[ \t]+1\.)2\b`)

// parse returns nil after a mistake that leaves nothing to read.
func (d *document) parse(at place, path string, data []byte) *node {
	if len(data) > maxFileBytes {
		d.fail(place{source: at.source}, "larger than the limit of %d MiB; keep level data in a file that the world imports", maxFileBytes>>20)
		return nil
	}
	root := &node{doc: d, place: at, path: path, kind: yaml.ScalarNode, tag: "!!null"}
	for decoder := yaml.NewDecoder(bytes.NewReader(version12.ReplaceAll(data, []byte("${1}1")))); ; {
		var raw yaml.Node
		if err := decoder.Decode(&raw); errors.Is(err, io.EOF) {
			return root
		} else if err != nil {
			d.syntaxError(at, err)
			return nil
		}
		next := d.convert(raw.Content[0], at.move(raw.Content[0]), path, 0)
		switch {
		case d.pastLimit:
			return nil
		case root.null():
			root = next
		case !next.null():
			d.fail(at.move(&raw), "a second YAML document starts here; keep one scenario in a file")
			return nil
		}
	}
}

func (p place) move(to *yaml.Node) place {
	if p.line > 0 {
		p.line = to.Line
	}
	return p
}

func (d *document) syntaxError(at place, err error) {
	syntax, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		d.fail(at, "not valid YAML: %.200v", err)
		return
	}
	cause, fix := syntax.Message, "check the indentation, brackets and quotes, and put a space after each colon"
	if began := syntax.ContextMark.Line; began > 0 && began < syntax.Mark.Line {
		cause += fmt.Sprintf(" %s from line %d", syntax.ContextMsg, began)
	}
	switch {
	case syntax.Stage == yaml.ReaderStage:
		fix = "save the file as UTF-8 text"
	case strings.Contains(cause, "incompatible YAML"):
		fix = "write %YAML 1.2 in a UTF-8 file, or remove the line"
	case strings.Contains(cause, "<document start>"):
		fix = "put a line of --- after a line that starts with %, and " + fix
	case strings.Contains(cause, "anchor"):
		fix = "define it with & before it is used, or quote the text"
	case strings.Contains(cause, "escape") || strings.Contains(cause, "hexa"):
		fix = "write paths with /, or in single quotes"
	case strings.Contains(cause, "tab") || strings.Contains(cause, "cannot start any token"):
		fix = "indent with spaces, not tabs, and quote text that starts with a symbol"
	}
	if at.line > 0 {
		at.line = syntax.Mark.Line
	}
	d.fail(at, "not valid YAML: %.200s; %s", cause, fix)
}

// convert copies a YAML tree with its aliases and merge keys expanded.
func (d *document) convert(raw *yaml.Node, at place, path string, depth int) *node {
	if raw.Kind == yaml.AliasNode {
		raw = raw.Alias
	}
	n := &node{doc: d, place: at, path: path, kind: raw.Kind, tag: raw.ShortTag(), text: raw.Value, bare: raw.Style == 0}
	if !d.admit(n, depth) {
		return n
	}
	d.checkTag(raw, at)
	if raw.Kind == yaml.MappingNode {
		d.convertEntries(n, raw, depth)
		return n
	}
	for i, item := range raw.Content {
		name := itemName(item, i)
		child := d.convert(item, at.move(item), join(path, name), depth+1)
		if d.pastLimit {
			break
		}
		child.key = name
		n.children = append(n.children, child)
	}
	return n
}

var knownTags = []string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!map", "!!seq", "!!timestamp", "!!merge"}

// checkTag refuses a tag that asks for something, such as another file, that would not be done.
func (d *document) checkTag(raw *yaml.Node, at place) {
	if tag := raw.ShortTag(); !slices.Contains(knownTags, tag) {
		d.fail(at, "the tag %.60q means nothing in a scenario; write the value itself, reuse one with an anchor, or quote text that starts with !", tag)
	}
}

func (d *document) admit(n *node, depth int) bool {
	d.values++
	d.text += len(n.text) + len(n.path)
	switch {
	case d.pastLimit:
	case depth > maxDepth:
		d.fail(n.place, "nested deeper than the limit of %d levels; flatten it, and let no alias refer to itself", maxDepth)
	case d.values > maxValues || d.text > maxExpandedBytes:
		d.fail(n.place, "past the limit of %d values or %d MiB, with aliases expanded; keep level data in a file that the world imports", maxValues, maxExpandedBytes>>20)
	default:
		return true
	}
	d.pastLimit = true
	return false
}

func (d *document) convertEntries(n *node, raw *yaml.Node, depth int) {
	seen := map[string]*node{}
	var merged []*node
	for pair := range slices.Chunk(raw.Content, 2) {
		key, value, at := pair[0], pair[1], n.move(pair[0])
		switch {
		case d.pastLimit:
			return
		case key.Kind != yaml.ScalarNode:
			d.admit(n, depth)
			d.fail(at, "a key must be a plain name")
		case len(key.Value) > maxKeyBytes:
			d.admit(n, depth)
			d.fail(at, "a key is longer than the limit of %d bytes; shorten it", maxKeyBytes)
		case key.ShortTag() == "!!merge":
			merged = append(merged, d.convertMerged(n, value, depth)...)
		default:
			d.checkTag(key, at)
			child := d.convert(value, at, join(n.path, key.Value), depth+1)
			child.key = key.Value
			if first := seen[child.key]; first != nil {
				child.fail("is repeated (first at %s); keep one", first.place)
				continue
			}
			seen[child.key] = child
			n.children = append(n.children, child)
		}
	}
	for _, child := range merged {
		if seen[child.key] == nil {
			seen[child.key] = child
			n.children = append(n.children, child)
		}
	}
}

// convertMerged returns the entries that a `<<` key brings to a mapping.
func (d *document) convertMerged(into *node, raw *yaml.Node, depth int) (entries []*node) {
	sources := []*yaml.Node{raw}
	if raw.Kind == yaml.SequenceNode {
		sources = raw.Content
	}
	for _, source := range sources {
		n := d.convert(source, into.move(source), into.path, depth+1)
		if d.pastLimit {
			return nil
		}
		entries = append(entries, n.entries()...)
	}
	return entries
}

// itemName is what a dotted path calls an item of a list: its name if it has
// one, else its index.
func itemName(item *yaml.Node, index int) string {
	if item.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(item.Content, 2) {
			if pair[0].Value == "name" && pair[1].Value != "" {
				return pair[1].Value
			}
		}
	}
	return strconv.Itoa(index)
}

func join(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}
