package report

import (
	"fmt"
	"strings"
)

func (r *Report) worldSection() section {
	s, name := section{label: "World"}, r.World.Name
	if r.World.Runtime != "" {
		name += " (" + r.World.Runtime + ")"
	}
	switch {
	case r.World.Name == "":
	case !r.played():
		s.say("%s", name)
	case !r.World.Predicted:
		s.say("%s has no factory, so bots only interpolate", name)
	case r.Bots.Predicting == 0:
		s.say("%s, which no bot predicted with", name)
	default:
		s.say("predicted with %s", name)
	}
	return s
}

const stackLines = 8

func (r *Report) checkSection() section {
	s := section{label: "Check"}
	if r.Check == nil {
		return s
	}
	for _, f := range r.Check.Findings {
		kind := f.Kind
		if f.Allowed {
			kind += " (allowed)"
		} else if !f.Stops && r.Mode != Checked {
			kind += " (warning)"
		}
		s.say("%s: %s", kind, f.Message)
		if place := f.place(); place != "" && (!f.Allowed || !r.played()) {
			s.say("  at %s", place)
		}
		if f.Fix != "" && !f.Allowed {
			s.say("  fix: %s", f.Fix)
		}
		if stack := strings.Split(strings.TrimSpace(f.Stack), "\n"); f.Stack != "" && f.Stops {
			for _, frame := range stack[:min(len(stack), stackLines)] {
				s.say("    %s", strings.TrimSpace(frame))
			}
		}
	}
	if !r.played() {
		if len(r.Check.Findings) == 0 {
			s.say("no findings")
		}
		if r.Check.Hash != "" {
			s.say("state hash %s", r.Check.Hash)
		}
	}
	return s
}

func (f Finding) place() string {
	var parts []string
	if f.Location != nil {
		parts = append(parts, *f.Location)
	}
	if f.Step != nil {
		parts = append(parts, fmt.Sprint("step ", *f.Step))
	}
	if f.Body != "" {
		parts = append(parts, "body "+f.Body)
	}
	if f.Field != "" {
		parts = append(parts, "field "+f.Field)
	}
	return strings.Join(parts, ", ")
}
