package bundle

import (
	_ "embed"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/evanw/esbuild/pkg/api"
)

// packages keeps npm packages and Node's own modules out of a bundle. Node
// loads each once, so that 200 bots share one copy of a physics engine.
type packages struct {
	dir        string
	references *references
	// preloaded has Node load the packages before any file, so that no import of one has to wait.
	preloaded bool

	mutex sync.Mutex
	found map[string]string
}

// The namespaces of the small modules that stand in for a package. The path of each is
// the package's key in quotes, since esbuild takes a path's extension for its kind of module.
const (
	ours      = "simulate"
	imported  = "imported"
	loading   = "loading"
	namespace = "namespace"
	required  = "required"
)

//go:embed simulate.js
var ourModule string

// resolving marks our own question to esbuild's resolver.
type resolving struct{}

func (p *packages) plugin() api.Plugin {
	standIns := map[string]string{
		ours:      ourModule,
		imported:  `import "loading"; export * from "namespace"; export { default } from "namespace"`,
		loading:   "await __host.load(KEY); export {}",
		namespace: "module.exports = __host.loaded(KEY)",
		required:  "module.exports = __host.require(KEY)",
	}
	if p.preloaded {
		standIns[loading] = "export {}"
	}
	return api.Plugin{Name: "packages", Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: ".", Namespace: imported}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			return api.OnResolveResult{Namespace: args.Path, Path: args.Importer}, nil
		})
		build.OnResolve(api.OnResolveOptions{Filter: `^[^./]`}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			return p.resolve(build, args)
		})
		for name, code := range standIns {
			build.OnLoad(api.OnLoadOptions{Filter: ".", Namespace: name}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
				return api.OnLoadResult{Contents: new(strings.ReplaceAll(code, "KEY", args.Path))}, nil
			})
		}
	}}
}

// resolve returns an empty result for an import that esbuild should find and bundle.
func (p *packages) resolve(build api.PluginBuild, args api.OnResolveArgs) (api.OnResolveResult, error) {
	if args.PluginData == (resolving{}) || filepath.IsAbs(args.Path) {
		return api.OnResolveResult{}, nil
	}
	if args.Path == ours {
		return api.OnResolveResult{Namespace: ours, Path: args.Path}, nil
	}
	found := p.references.resolve(build, args)
	key := found.Path
	switch {
	case len(found.Errors) > 0 && args.Kind == api.ResolveJSImportStatement:
		return api.OnResolveResult{}, missing(args.Path, args.ResolveDir)
	case len(found.Errors) > 0: // esbuild allows an optional one inside `try`
		return api.OnResolveResult{}, nil
	case found.External: // one of Node's own
	case isInstalled(found.Path) && slices.Contains(loadedByNode, filepath.Ext(found.Path)):
		key = portable(p.dir, found.Path)
	case p.references.around(args.Importer) != nil:
		return api.OnResolveResult{Namespace: found.Namespace, Path: found.Path}, nil
	default:
		return api.OnResolveResult{}, nil
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.found[key] = found.Path
	if args.Kind == api.ResolveJSRequireCall {
		return api.OnResolveResult{Namespace: required, Path: quote(key)}, nil
	}
	return api.OnResolveResult{Namespace: imported, Path: quote(key)}, nil
}

// loadedByNode are the extensions of the files in a package that are not bundled.
var loadedByNode = []string{".js", ".mjs", ".cjs", ".node"}
