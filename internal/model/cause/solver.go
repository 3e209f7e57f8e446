package cause

// Solver stands as the variable for what a physics engine keeps between steps, such as its contacts and impulses.
const Solver = "solver"
