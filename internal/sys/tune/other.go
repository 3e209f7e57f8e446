//go:build !linux

package tune

import "time"

func adviseHugePages() {}

func release([]byte) {}

type cores struct{}

func pin(Side) cores { return cores{} }

func (cores) pinned() bool { return false }

func (cores) unpin() {}

func (cores) idle(Side) time.Duration { return 0 }

func (cores) admit(*guest) {}

func (cores) evict(*guest) {}

func wakePromptly(bool) {}
