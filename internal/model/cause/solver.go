package cause

// Solver stands as the variable for what a physics engine keeps between steps, such as its contacts and impulses.
const Solver = "solver"

// Given is the remedy once the culprit's variable is known. No schema can hold a solver's data.
func (r Remedy) Given(variable string) Remedy {
	if variable == Solver {
		r.Advice = "compare the values of prediction.rollback, or raise epsilon if players cannot see the error"
	}
	return r
}
