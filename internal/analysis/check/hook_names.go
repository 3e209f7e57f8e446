package check

import "strings"

// Advice is written with TypeScript's names for the hooks.
var (
	hooksInGo = strings.NewReplacer("createBody", "CreateBody", "readPose", "ReadPose", "readState", "ReadState", "writeState", "WriteState")
	hooksInC  = strings.NewReplacer("createBody", "create_body", "readPose", "read_pose", "readState", "read_state", "writeState", "write_state")
)

// spell names the hooks in our own text as the world's language does. A program is taken to use simulate.h.
func (c *checker) spell(text string) string {
	switch w := c.game.Scenario.World; {
	case w.Wasm != "" || len(w.Exec) > 0:
		return hooksInC.Replace(text)
	case w.Name != "":
		return hooksInGo.Replace(text)
	}
	return text
}
