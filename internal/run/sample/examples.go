package sample

import (
	"slices"

	"simulate.example/simulate/internal/model/cause"
)

// maxExamples bounds the culprits that have a case kept. The first to occur get the room, and those are mostly the commonest.
const maxExamples = 48

// examples are the worst case of each culprit, so that a reader can see any of them happen.
type examples []example

type example struct {
	kind cause.Culprit
	*Case
}

// kindOf is what makes two cases' culprits the same. Some messages hold a value or a direction, which may vary.
func kindOf(c *Case) cause.Culprit {
	culprit := c.proof.Culprit.General()
	if culprit.Value = 0; culprit.Cause == cause.Overflow || culprit.Cause == cause.ServerOnly {
		culprit.Message = ""
	}
	return culprit
}

func (e *examples) add(c *Case) {
	if !c.own || c.proof.Culprit == nil {
		return
	}
	kind := kindOf(c)
	at := slices.IndexFunc(*e, func(kept example) bool { return kept.kind == kind })
	switch {
	case at < 0 && len(*e) < maxExamples:
		*e = append(*e, example{kind, c})
	case at >= 0 && worseFirst(c, (*e)[at].Case) < 0:
		(*e)[at].Case = c
	}
}
