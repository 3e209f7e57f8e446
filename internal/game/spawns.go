package game

// RequireSharedSteps refuses spawns where our server runs a step for some
// players and undoes it for the rest, since its spawns could not be undone.
func (g *Game) RequireSharedSteps() error {
	if !g.Layout.Spawns || !g.Scenario.Server.Acknowledges() {
		return nil
	}
	return g.mistake("server.inputs", "a spawnable collection needs `server.inputs: step`; use that, or add the rows from room code")
}
