// Command websocket is simulate with an adapter for the game server in server.mjs.
package main

import "simulate.example/simulate/cmd/simulate/cli"

func main() {
	cli.RegisterAdapter("walkers", dial)
	cli.Main()
}
