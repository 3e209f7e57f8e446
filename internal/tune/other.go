//go:build !linux

package tune

func adviseHugePages() {}

func pin(Side) (unpin func()) { return func() {} }
