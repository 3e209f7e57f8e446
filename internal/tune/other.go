//go:build !linux

package tune

func adviseHugePages() {}

func release([]byte) {}

type cores struct{}

func pin(Side) cores { return cores{} }

func (cores) pinned() bool { return false }

func (cores) unpin() {}

func (cores) admit(*guest) {}

func (cores) evict(*guest) {}

func wakePromptly(bool) {}
