package bundle

import (
	"regexp"
	"strings"
)

// esbuild wraps each file in a lazy function, init_NAME. It does not see to every case in which one is async.
var (
	asyncInit    = regexp.MustCompile(`(?m)^var (init_\S+) = __esm\(\{\n  async `)
	starredInit  = regexp.MustCompile(`(?m)^    (init_\S+)\(\);$`)
	requiredInit = regexp.MustCompile(`(init_[^\s(]+)\(\), __toCommonJS\(`)
)

func asyncInits(code string) map[string]bool {
	names := map[string]bool{}
	for _, match := range asyncInit.FindAllStringSubmatch(code, -1) {
		names[match[1]] = true
	}
	return names
}

// awaitReexports has `export *` wait for a file that has a top-level await below it, as an import does.
func awaitReexports(code string) string {
	async := asyncInits(code)
	return starredInit.ReplaceAllStringFunc(code, func(line string) string {
		if call := strings.TrimSpace(line); async[strings.TrimSuffix(call, "();")] {
			return "    await " + call
		}
		return line
	})
}

// requiresAsync reports whether a require() leads to such a file, which it cannot wait for.
func requiresAsync(code string) bool {
	async := asyncInits(code)
	for _, match := range requiredInit.FindAllStringSubmatch(code, -1) {
		if async[match[1]] {
			return true
		}
	}
	return false
}

// allowCycles passes the lazy functions through the host. Left alone, files that import
// each other wait for each other for ever, once any has a top-level await below it.
func allowCycles(code string) string {
	return strings.Replace(code, "\nvar __esm = ", "\nvar __esm = (file) => __host.reentrant(__esbuildLazy(file)), __esbuildLazy = ", 1)
}
