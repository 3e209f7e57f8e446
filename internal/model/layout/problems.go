package layout

import "errors"

// Problems returns each mistake in an error from Compile.
func Problems(err error) (problems []*Problem) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, inner := range joined.Unwrap() {
			problems = append(problems, Problems(inner)...)
		}
	} else if problem, ok := errors.AsType[*Problem](err); ok {
		problems = append(problems, problem)
	}
	return problems
}
