// Package probe holds the probe for Node servers, which reports their ticks as JSON
// lines over TCP. It knows nothing of the run that reads them.
package probe

import (
	_ "embed"
	"encoding/base64"
	"os"
	"strings"
)

// FileName is what a team's copy of [Source] is called.
const FileName = "simulate-probe.mjs"

// Source is the module that a server imports.
//
//go:embed simulate-probe.mjs
var Source string

//go:embed colyseus.mjs
var colyseus string

// Environment has a server's probe, if it has one, listen at an address for the holder
// of a token. With forColyseus, a Node process that loads Colyseus gets one.
func Environment(address, token string, forColyseus bool) []string {
	variables := []string{"SIMULATE_PROBE=" + address, "SIMULATE_TOKEN=" + token}
	if forColyseus {
		preload := dataURL(strings.Replace(colyseus, "./"+FileName, dataURL(Source), 1))
		variables = append(variables, "NODE_OPTIONS="+strings.TrimSpace(os.Getenv("NODE_OPTIONS")+" --import="+preload))
	}
	return variables
}

// dataURL spares a temporary file.
func dataURL(module string) string {
	return "data:text/javascript;base64," + base64.StdEncoding.EncodeToString([]byte(module))
}
