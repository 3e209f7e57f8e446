package wasm

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"

	"simulate.example/simulate/internal/base/figure"
)

// cacheLife is how long compiled code is kept. Every build of a game adds a file.
const cacheLife = 14 * 24 * time.Hour

func (m *module) compile(ctx context.Context, file []byte) error {
	sections, err := split(file)
	if err != nil {
		return err
	}
	m.dwarf = readDWARF(sections)
	m.hasStack, m.stackFloor = sections.hasStack(), sections.stackFloor(m.dwarf)
	if m.rewritten, err = rewrite(sections, m.stackFloor); err != nil {
		return err
	}
	m.symbols = sync.OnceValue(func() *symbols { return readSymbols(m.dwarf) })
	ctx = experimental.WithCompilationWorkers(ctx, runtime.GOMAXPROCS(0))
	// A cache that is full or damaged only costs time.
	for _, cache := range []wazero.CompilationCache{openCache(), nil} {
		m.runtime = wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfig().WithCompilationCache(cache))
		if m.compiled, err = m.runtime.CompileModule(ctx, m.binary); err == nil {
			break
		}
	}
	if err != nil {
		what, _, _ := strings.Cut(err.Error(), "\n")
		return fmt.Errorf("it is not valid WebAssembly 2.0: %s", figure.Clean(what))
	}
	m.binary = nil
	if err := m.provideImports(ctx); err != nil {
		return err
	}
	return m.checkLinks()
}

// openCache returns nil if the user has no folder for one.
func openCache() wazero.CompilationCache {
	dir, err := os.UserCacheDir()
	if err != nil {
		return nil
	}
	dir = filepath.Join(dir, "simulate", "wasm")
	versions, _ := os.ReadDir(dir) // there may be none yet
	for _, version := range versions {
		files, _ := os.ReadDir(filepath.Join(dir, version.Name()))
		for _, file := range files {
			if info, err := file.Info(); err == nil && time.Since(info.ModTime()) > cacheLife {
				_ = os.Remove(filepath.Join(dir, version.Name(), file.Name())) // another run may have
			}
		}
	}
	cache, err := wazero.NewCompilationCacheWithDir(dir)
	if err != nil {
		return nil
	}
	return cache
}
