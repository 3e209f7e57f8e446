package layout

import (
	"fmt"
	"math"
	"slices"
)

// Reserved is the least size of the numbers that stand, in a plain game's row, for what is not a finite number.
const Reserved = 0x1p120

// MaxLegendWords bounds a legend, which a recording's header has to hold.
const MaxLegendWords = 2048

// Legend says what the numbers in a plain game's rows stand for, so that no reader is shown a hash.
type Legend struct {
	// Hashed has, by collection, the fields that carry a string as its hash.
	Hashed map[string][]string `json:"hashed,omitempty"`
	// Words are for those fields, and for the reserved numbers in any field.
	Words []Word `json:"words"`
}

// Word is a value as the game's own language writes it.
type Word struct {
	Value float64 `json:"value"`
	Text  string  `json:"text"`
}

// SetLegend gives the schema a legend, or with nil none.
func (s *Schema) SetLegend(legend *Legend) {
	if legend != nil {
		legend = &Legend{legend.Hashed, legend.Words[:min(len(legend.Words), MaxLegendWords)]}
	}
	s.Legend = legend
	for _, c := range s.Collections {
		c.legend = legend
	}
}

// IsCode says that a value of a field, or a gap between two, is no amount of anything.
func (c *Collection) IsCode(field int, value float64) bool {
	if c.legend == nil || field < 0 {
		return false
	}
	// Two strings in a field of mixed type lie at least 2^80 apart.
	return math.Abs(value) >= 0x1p80 || c.hashes(field)
}

func (c *Collection) hashes(field int) bool {
	return slices.Contains(c.legend.Hashed[c.Name], c.Fields[field].Name)
}

// Word spells a value that is not a number to the game, such as true, a name or null. It is "" for a number.
func (c *Collection) Word(field int, value float64) string {
	if word := c.Codecs[field].Word(value); word != "" || c.legend == nil {
		return word
	}
	hashed := c.hashes(field)
	if !hashed && math.Abs(value) < Reserved {
		return ""
	}
	if at := slices.IndexFunc(c.legend.Words, func(w Word) bool { return w.Value == value }); at >= 0 {
		return c.legend.Words[at].Text
	}
	if hashed {
		return fmt.Sprintf("string #%08x", uint32(value))
	}
	return ""
}
