// Command simulate tells a multiplayer game team how far its game mispredicts,
// why, and how many players a server holds.
package main

import "simulate.example/simulate/cmd/simulate/cli"

func main() { cli.Main() }
