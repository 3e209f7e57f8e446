package analyze

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"simulate.example/simulate/internal/base/figure"
)

// maxTitleRows is how many rows may stand above the header.
const maxTitleRows = 20

var errNoHeader = fmt.Errorf("no header names the columns; start a CSV file with one such as step,body,x,y, or write JSON lines such as %s", example)

// sheet reads CSV as spreadsheets save it.
type sheet struct {
	columns   *columns
	header    []string
	separator rune
	titles    int
	// decimal is the file's decimal mark, once a number has shown it.
	decimal string
	// open is a row so far, while a quoted cell goes on over a line break.
	open   []byte
	buffer bufio.Reader
}

func (s *sheet) unfinished() bool { return s.open != nil }

func (s *sheet) end() error {
	switch {
	case s.unfinished():
		return errors.New("a quote is never closed; close it, and double a quote inside a cell")
	case s.header == nil && s.titles > 0:
		return errNoHeader
	}
	return nil
}

func (s *sheet) split(text []byte, separator rune) ([]string, error) {
	s.buffer.Reset(bytes.NewReader(text))
	reader := csv.NewReader(&s.buffer)
	reader.Comma, reader.TrimLeadingSpace = separator, separator != '\t'
	cells, err := reader.Read()
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells, err
}

// parse returns nil for a row that holds no line.
func (s *sheet) parse(text []byte) (*line, error) {
	if s.header == nil {
		return nil, s.findHeader(text)
	}
	if text = slices.Concat(s.open, text); bytes.Count(text, []byte(`"`))%2 == 1 {
		if s.open = append(text, '\n'); len(s.open) > maxLineBytes {
			return nil, s.end()
		}
		return nil, nil
	}
	s.open = nil
	cells, err := s.split(text, s.separator)
	if err != nil {
		return nil, errors.New("a quote is out of place; put the whole cell in quotes, and double those inside it")
	}
	// Files that were joined repeat the header.
	if strings.Join(cells, "") == "" || slices.Equal(cells, s.header) {
		return nil, nil
	}
	if len(cells) < len(s.header) && strings.Join(s.header[len(cells):], "") != "" {
		return nil, fmt.Errorf("the row has %s, and the header %d; leave a cell empty if it has no value", figure.Plural(len(cells), "cell"), len(s.header))
	}
	object, err := s.object(cells)
	if err != nil {
		return nil, err
	}
	return s.columns.fill(object)
}

func (s *sheet) findHeader(text []byte) error {
	for _, separator := range ",;\t|" {
		cells, _ := s.split(text, separator) // a title need not be CSV
		names := make([]string, len(cells))
		for i, cell := range cells {
			names[i] = canonical(cell)
		}
		if !slices.Contains(names, "body") || !slices.ContainsFunc(clientKeys, func(key string) bool { return slices.Contains(names, key) }) {
			continue
		}
		for i, name := range names {
			if name != "" && slices.Contains(names[:i], name) {
				return fmt.Errorf("two columns are named %q; keep one", figure.Clip(name, 40))
			}
		}
		s.header, s.separator = cells, separator
		return nil
	}
	if bytes.HasPrefix(text, []byte(`{"`)) {
		return errors.New("this line is JSON, and what stands above it is not; remove that")
	}
	if s.titles++; s.titles > maxTitleRows {
		return errNoHeader
	}
	return nil
}

// object returns a row as the keys of a JSON line. Columns such as input.steer make up the input.
func (s *sheet) object(cells []string) (map[string]json.RawMessage, error) {
	object, input := map[string]json.RawMessage{}, map[string]json.RawMessage{}
	for i, cell := range cells {
		if cell == "" || i < len(s.header) && (slices.Contains(s.columns.ignored, s.header[i]) || slices.Contains(s.columns.ignored, canonical(s.header[i]))) {
			continue
		}
		if i >= len(s.header) || s.header[i] == "" {
			return nil, fmt.Errorf("cell %d, %q, has no name in the header; name it, or put a cell that holds %q in quotes", i+1, figure.Clip(cell, 40), s.separator)
		}
		name := s.header[i]
		if !utf8.ValidString(name + cell) {
			return nil, errors.New("the text is not UTF-8; save the file as CSV UTF-8")
		}
		value, err := s.value(canonical(name), cell)
		if err != nil {
			return nil, fmt.Errorf("%q is %q; %w", name, figure.Clip(cell, 40), err)
		}
		if group, intent, nested := strings.Cut(name, "."); nested && canonical(group) == "input" {
			input[intent] = value
		} else {
			object[name] = value
		}
	}
	if len(input) == 0 {
		return object, nil
	}
	for name := range object {
		if canonical(name) == "input" {
			return nil, errors.New("there is an input, and columns such as input.steer too; keep one or the other")
		}
	}
	var err error
	object["input"], err = json.Marshal(input)
	return object, err
}

var (
	spreadsheetNumber = regexp.MustCompile(`^[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?$`)
	// groupedBy matches a number whose thousands are set apart by a mark.
	groupedBy = map[string]*regexp.Regexp{
		",": regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$`),
		".": regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$`),
	}
	otherMark = map[string]string{",": ".", ".": ","}
)

// value returns a cell as JSON.
func (s *sheet) value(name, cell string) (json.RawMessage, error) {
	number := strings.Replace(cell, "−", "-", 1)
	switch lower := strings.ToLower(cell); {
	case name == "body":
	case lower == "true" || lower == "false":
		return json.RawMessage(lower), nil
	case name == "input" && strings.ContainsAny(cell[:1], "{[") && json.Valid([]byte(cell)):
		return json.RawMessage(cell), nil
	case spreadsheetNumber.MatchString(number):
		plain, err := s.plainNumber(number)
		if err != nil {
			return nil, err
		}
		if value, err := strconv.ParseFloat(plain, 64); err == nil {
			return strconv.AppendFloat(nil, value, 'g', -1, 64), nil
		}
	}
	return json.Marshal(cell)
}

// plainNumber writes a number with a decimal point and no other mark. It refuses one that could be read two ways.
func (s *sheet) plainNumber(number string) (string, error) {
	last := strings.LastIndexAny(number, ".,")
	if last < 0 {
		return number, nil
	}
	mark := number[last : last+1]
	decimal, usual := mark, map[rune]string{',': ".", ';': ",", '\t': ".", '|': "."}[s.separator]
	if strings.Count(number, mark) > 1 {
		decimal = otherMark[mark]
	} else if groupedBy[mark].MatchString(number) && s.decimal != mark {
		// Only the rest of the file can tell 1,234 from 1.234.
		if s.decimal != "" || mark != usual {
			return "", fmt.Errorf("its %q may be a decimal mark or set thousands apart; save numbers without a thousands separator, and with %q for decimals", mark, usual)
		}
	}
	if s.decimal != "" && s.decimal != decimal {
		return "", fmt.Errorf("earlier numbers have %q as their decimal mark; use one mark throughout", s.decimal)
	}
	if s.decimal = decimal; strings.Contains(number, otherMark[decimal]) && !groupedBy[otherMark[decimal]].MatchString(number) {
		return "", errors.New("it must be a number")
	}
	return strings.Replace(strings.ReplaceAll(number, otherMark[decimal], ""), decimal, ".", 1), nil
}
