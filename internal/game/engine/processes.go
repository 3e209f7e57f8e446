package engine

// PIDs lists the processes that run a host's worlds so far. Any goroutine may call it.
func PIDs(host Host) []int {
	if several, ok := host.(interface{ PIDs() []int }); ok {
		return several.PIDs()
	}
	return []int{host.PID()}
}
