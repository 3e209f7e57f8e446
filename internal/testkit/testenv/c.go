package testenv

import (
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// hasWasmLibrary is false where clang is installed without what it links WebAssembly with, as on macOS.
func hasWasmLibrary(language, header string) bool {
	_, noLinker := exec.LookPath("wasm-ld")
	return noLinker == nil && exec.Command("clang", "--target=wasm32-wasi", "-E", "-x", language, "-include", header, "-").Run() == nil
}

// Wasm builds a C or C++ world as WebAssembly, as the starter does, and returns the module's path.
func Wasm(t testing.TB, source string, flags ...string) string {
	t.Helper()
	if !hasWasmLibrary("c", "stdio.h") {
		Missing(t, "clang with lld and wasi-libc")
	}
	if filepath.Ext(source) == ".cpp" && !hasWasmLibrary("c++", "new") {
		Missing(t, "libc++ for WebAssembly")
	}
	return compile(t, "clang", "world.wasm", slices.Concat([]string{"--target=wasm32-wasi", "-mexec-model=reactor", "-Wl,--stack-first", "-g"}, flags, []string{source}))
}

// CProgram builds a C world as a program, and returns its path.
func CProgram(t testing.TB, source string, flags ...string) string {
	t.Helper()
	return compile(t, Need(t, "cc"), "world.exe", slices.Concat([]string{"-ffp-contract=off"}, flags, []string{source, "-lm"}))
}

func compile(t testing.TB, compiler, name string, arguments []string) string {
	t.Helper()
	built := filepath.Join(t.TempDir(), name)
	if output, err := exec.Command(compiler, slices.Concat([]string{"-O2", "-Wall", "-Werror", "-o", built}, arguments)...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return built
}
