package measure

import "slices"

// Overflow is a value that its field's wire type clamped.
type Overflow struct {
	Collection string  `json:"collection"`
	ID         string  `json:"id"`
	Field      string  `json:"field"`
	Value      float64 `json:"value"`
	Step       int64   `json:"step"`
}

// maxOverflows bounds a list, whatever a remote server sends.
const maxOverflows = 64

// AddOverflow keeps the first of each field of a collection.
func AddOverflow(list []Overflow, o Overflow) []Overflow {
	if len(list) >= maxOverflows || slices.ContainsFunc(list, func(known Overflow) bool { return known.Field == o.Field && known.Collection == o.Collection }) {
		return list
	}
	return append(list, o)
}
