//go:build !linux && !darwin

package listener

import "time"

// threadCPU is 0 where the system's figure is too coarse for one tick.
func threadCPU() time.Duration { return 0 }
