//go:build !unix

package cli

func checkFileLimit() error { return nil }
