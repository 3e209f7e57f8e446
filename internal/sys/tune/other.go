//go:build !linux

package tune

func adviseHugePages() {}

func release([]byte) {}

func pin(Side) (unpin func()) { return func() {} }
