package bundle

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/evanw/esbuild/pkg/api"
)

// packages keeps npm packages and Node's own modules out of a bundle. Node
// loads each once, so that 200 bots share one copy of a physics engine.
type packages struct {
	dir   string
	mutex sync.Mutex
	found map[string]string
}

// The namespaces of the small modules that stand in for a package. The path of each is
// the package's key in quotes, since esbuild takes a path's extension for its kind of module.
const (
	typesOnly = "types-only"
	imported  = "imported"
	namespace = "namespace"
	required  = "required"
)

// resolving marks our own question to esbuild's resolver.
type resolving struct{}

func (p *packages) plugin() api.Plugin {
	return api.Plugin{Name: "packages", Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: ".", Namespace: imported}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			return api.OnResolveResult{Namespace: namespace, Path: quote(args.Path)}, nil
		})
		build.OnResolve(api.OnResolveOptions{Filter: `^[^./]`}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			return p.resolve(build, args)
		})
		for name, code := range map[string]string{
			typesOnly: "export {}",
			imported:  "export * from KEY; export default __host.packages[KEY].default",
			namespace: "module.exports = __host.packages[KEY]",
			required:  "module.exports = __host.require(KEY)",
		} {
			build.OnLoad(api.OnLoadOptions{Filter: ".", Namespace: name}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
				contents := strings.ReplaceAll(code, "KEY", args.Path)
				return api.OnLoadResult{Contents: &contents}, nil
			})
		}
	}}
}

// resolve returns an empty result for an import that esbuild should bundle.
func (p *packages) resolve(build api.PluginBuild, args api.OnResolveArgs) (api.OnResolveResult, error) {
	if args.PluginData == (resolving{}) || filepath.IsAbs(args.Path) {
		return api.OnResolveResult{}, nil
	}
	if args.Path == "simulate" {
		return api.OnResolveResult{Namespace: typesOnly, Path: args.Path}, nil
	}
	found := build.Resolve(args.Path, api.ResolveOptions{
		Importer: args.Importer, ResolveDir: args.ResolveDir, Kind: args.Kind, PluginData: resolving{},
	})
	key := found.Path
	switch {
	case len(found.Errors) > 0 && args.Kind == api.ResolveJSImportStatement:
		return api.OnResolveResult{}, missing(args.Path, args.ResolveDir)
	case len(found.Errors) > 0: // esbuild allows an optional one inside `try`
		return api.OnResolveResult{}, nil
	case found.External: // one of Node's own
	case !isInstalledScript(found.Path):
		return api.OnResolveResult{}, nil
	default:
		key = portable(p.dir, found.Path)
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.found[key] = found.Path
	if args.Kind == api.ResolveJSRequireCall {
		return api.OnResolveResult{Namespace: required, Path: quote(key)}, nil
	}
	return api.OnResolveResult{Namespace: imported, Path: quote(key)}, nil
}

// isInstalledScript is false for a linked workspace package, which is the user's own code.
func isInstalledScript(path string) bool {
	return strings.Contains(filepath.ToSlash(path), "/node_modules/") &&
		slices.Contains([]string{".js", ".mjs", ".cjs"}, filepath.Ext(path))
}

func (p *packages) hash(into io.Writer) {
	for _, key := range slices.Sorted(maps.Keys(p.found)) {
		if path := p.found[key]; filepath.IsAbs(path) {
			code, _ := os.ReadFile(path) // Node reports a file that cannot be read
			_, _ = into.Write(code)
		}
	}
}

// missing explains an import that leads nowhere. It never advises installing a
// name that no package.json lists: a mistyped alias may be a stranger's package.
func missing(specifier, from string) error {
	parts := strings.SplitN(specifier, "/", 3)
	name := parts[0]
	if strings.HasPrefix(name, "@") && len(parts) > 1 {
		name += "/" + parts[1]
	}
	for dir, below := from, ""; dir != below; dir, below = filepath.Dir(dir), dir {
		if exists(filepath.Join(dir, "node_modules", name)) {
			return fmt.Errorf("the package %q in %s has no module %q; check the import, or install it again", name, Shown(dir), specifier)
		}
		var manifest struct{ Dependencies, DevDependencies map[string]string }
		text, _ := os.ReadFile(filepath.Join(dir, "package.json")) // most folders have none
		_ = json.Unmarshal(text, &manifest)                        // and npm explains a broken one
		if manifest.Dependencies[name] != "" || manifest.DevDependencies[name] != "" {
			command := "npm install"
			if exists(filepath.Join(dir, "package-lock.json")) {
				command = "npm ci"
			}
			return fmt.Errorf("the package %q is not installed; run `%s` in %s", name, command, dir)
		}
	}
	return fmt.Errorf("cannot find %q; if it is a package, add it with `npm install`, and if it is an alias, check its spelling and the `paths` of tsconfig.json", specifier)
}
