package cli_test

import (
	"simulate.example/simulate/cmd/simulate/cli"
	"simulate.example/simulate/world/runner"
)

// This is the whole main function of a program with a Go world compiled in.
// Its scenarios name the world with `world: mine`.
func ExampleMain() {
	mine := runner.World()
	mine.Name = "mine"
	cli.Main(mine)
}
