package luagame

import (
	"maps"
	"slices"
	"strconv"

	"simulate.example/simulate/internal/model/layout"
)

// legend spells the specials, and the strings that are known once the game has loaded.
func (p *plan) legend(collection string) *layout.Legend {
	legend := &layout.Legend{Hashed: map[string][]string{}}
	for multiple, text := range [...]string{1: "inf", 2: "-inf", 4: "nil", 5: "false", 6: "true", 7: "nan"} {
		if text != "" {
			legend.Words = append(legend.Words, layout.Word{Value: float64(multiple) * special, Text: text})
		}
	}
	holdsStrings := false
	for _, f := range p.fields {
		holdsStrings = holdsStrings || f.kinds&stringKind != 0
		if f.hashed() {
			legend.Hashed[collection] = append(legend.Hashed[collection], f.name)
		}
	}
	const longest = 64
	for _, number := range slices.Sorted(maps.Keys(p.strings)) {
		if text := p.strings[number]; holdsStrings && len(text) <= longest {
			quoted := strconv.Quote(text)
			legend.Words = append(legend.Words,
				layout.Word{Value: float64(number), Text: quoted}, layout.Word{Value: float64(firstString+int64(number)) * special, Text: quoted})
		}
	}
	return legend
}
