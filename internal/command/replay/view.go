package replay

import (
	"slices"

	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/layout"
)

// blamesUnseen reports whether the bot's own body met one that the client did not have.
func (s *savedEpisode) blamesUnseen() bool {
	return s.Own && s.Cause == cause.OtherBody && s.Culprit != nil && slices.Contains(s.Unseen, s.Culprit.Body)
}

// beyondView returns a body's name if today's server would leave it out of the snapshot that the client rebases on.
// An episode keeps the bodies nearest to its subject, so none that is nearer than this one is missing.
func (s *savedEpisode) beyondView(name string) string {
	placed := slices.DeleteFunc(slices.Clone(s.frames[s.begin].parts), func(p part) bool {
		bindings := s.translations[p.collection].today.Bindings
		return len(bindings) == 0 || bindings[0].Entry > layout.Z
	})
	find := func(name string) int { return slices.IndexFunc(placed, func(p part) bool { return p.name == name }) }
	subject, other, visible := find(s.subject), find(name), s.game.Scenario.Server.VisibleBodies
	if subject < 0 || other < 0 || visible == 0 {
		return ""
	}
	distance := func(at int) float64 {
		return layout.Distance(placed[subject].after.Position(), placed[at].after.Position())
	}
	nearer := 0
	for at := range placed {
		if at != subject && distance(at) < distance(other) {
			nearer++
		}
	}
	if nearer < visible {
		return ""
	}
	return name
}
