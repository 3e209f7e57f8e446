package report

import (
	"encoding/json"
	"slices"
)

// MarshalJSON writes null for each figure that is Uncounted.
func (t Tick) MarshalJSON() ([]byte, error) {
	type plain Tick
	if len(t.Uncounted) == 0 {
		return json.Marshal(plain(t))
	}
	counted := func(name string, count *int) *int {
		if *count == 0 && slices.Contains(t.Uncounted, name) {
			return nil
		}
		return count
	}
	return json.Marshal(struct {
		plain
		Players *int `json:"players"`
		Bodies  *int `json:"bodies"`
		Rooms   *int `json:"rooms"`
	}{plain(t), counted("players", &t.Players), counted("bodies", &t.Bodies), counted("rooms", &t.Rooms)})
}
