// Command game is simulate with this module's world compiled in.
package main

import "simulate.example/simulate/cmd/simulate/cli"

func main() { cli.Main(skaters) }
