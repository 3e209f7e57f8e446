package run

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/wire"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// Meet asks a remote server what its own scenario decided, and returns the game
// with the server's params and settings in place of its own, and a note for each
// difference. If the server does not answer, the game is returned as it is, and a
// run of it says why. obeyed says that the server takes stalls.
func Meet(ctx context.Context, g *game.Game, target Target, load func(*scenarios.Scenario) (*game.Game, error)) (met *game.Game, obeyed bool, err error) {
	if target.Foreign() {
		met, err = meetForeign(ctx, g, target, load)
		return met, false, err
	}
	c, err := newCaller(g, target)
	if err != nil {
		return nil, false, err
	}
	defer c.dialer.Close() //nolint:errcheck // it has told us all that it will
	made, unanswered := c.dialObserver(ctx, wire.Hello{})
	if unanswered != nil || made.welcome.Server == nil {
		return g, false, nil
	}
	server, scenario := made.welcome.Server, *g.Scenario
	var notes []string
	if names := differingKeys(server.Params, scenario.Params); len(names) > 0 {
		notes = append(notes, fmt.Sprintf("The server's params differ from this scenario's (%s). The bots used the server's.", strings.Join(names, ", ")))
	}
	if server.Build != "" && g.Build != "" && server.Build != g.Build {
		notes = append(notes, fmt.Sprintf("The server runs another build of the world (%s, %s) than the bots (%s, %s). "+
			"Mispredictions may come from that, and not from the game.", server.World, server.Build, g.Name, g.Build))
	}
	scenario.Params = server.Params
	if server.Settings != nil {
		scenario.Server = scenarios.Server(*server.Settings)
		scenario.Server.SnapshotEvery = max(1, scenario.Server.SnapshotEvery)
	}
	if met, err = load(&scenario); err != nil {
		return nil, false, err
	}
	if names := differingKeys(met.Settings(), g.Settings()); slices.ContainsFunc(names, isServerKey) {
		names = slices.DeleteFunc(names, func(name string) bool { return !isServerKey(name) })
		notes = append(notes, fmt.Sprintf("The server's own scenario decided %s.", strings.Join(names, ", ")))
	}
	met.Notes = slices.Concat(g.Notes, notes)
	return met, server.Stalls, nil
}

func isServerKey(name string) bool { return strings.HasPrefix(name, "server.") }

func differingKeys[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return reflect.DeepEqual(a[key], b[key]) })
}

// schemaDifference names the first thing in which two schemas differ.
func schemaDifference(server, client world.Schema) string {
	for i := range min(len(server), len(client)) {
		a, b := server[i], client[i]
		for _, part := range []struct {
			name           string
			server, client any
		}{
			{"name", a.Name, b.Name}, {"owned", a.Owned, b.Owned}, {"fields", a.Fields, b.Fields},
			{"body", a.Body, b.Body}, {"intents", a.Intents, b.Intents}, {"state", a.State, b.State},
		} {
			if theirs, ours := fmt.Sprint(part.server), fmt.Sprint(part.client); theirs != ours {
				return fmt.Sprintf("schema.%s.%s is %s on the server and %s here", b.Name, part.name, theirs, ours)
			}
		}
	}
	return fmt.Sprintf("the server has %d collections, and this scenario %d", len(server), len(client))
}
