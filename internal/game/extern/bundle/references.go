package bundle

import (
	"path/filepath"
	"slices"
	"sync"

	"github.com/evanw/esbuild/pkg/api"
)

// references follows the `references` of tsconfig.json, which esbuild does not. esbuild takes
// one config for a whole build, so a referenced config is applied in a small build of its own.
type references struct {
	mutex sync.Mutex
	// solutions holds, for each tsconfig.json, itself and then all the configs that it leads to.
	solutions map[string][]*tsconfig
	// unread explains the configs that could not be read.
	unread []error
}

// around returns the tsconfig.json nearest to a file, and the configs that it leads to.
func (r *references) around(file string) []*tsconfig {
	if !filepath.IsAbs(file) || isInstalled(file) {
		return nil
	}
	nearest := findUp(filepath.Dir(file), "tsconfig.json")
	if nearest == "" {
		return nil
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	solution, known := r.solutions[nearest]
	if known {
		return solution
	}
	for paths, i := []string{nearest}, 0; i < len(paths); i++ {
		if slices.Contains(paths[:i], paths[i]) {
			continue
		}
		if config, err := readTSConfig(paths[i]); err == nil {
			solution, paths = append(solution, config), append(paths, config.references...)
		} else if i > 0 { // esbuild explains the nearest
			r.unread = append(r.unread, err)
		}
	}
	if len(solution) == 1 {
		solution = nil
	}
	r.solutions[nearest] = solution
	return solution
}

// owner returns the referenced config that holds a file, or "" if the nearest applies.
func (r *references) owner(file string) string {
	solution := r.around(file)
	if i := slices.IndexFunc(solution, func(c *tsconfig) bool { return c.holds(file) }); i > 0 {
		return solution[i].path
	}
	return ""
}

// files lists the user's configs that were followed.
func (r *references) files() (paths []string) {
	for _, solution := range r.solutions {
		for _, config := range solution {
			paths = append(paths, config.sources...)
		}
	}
	return slices.DeleteFunc(paths, isInstalled)
}

// resolve finds an import under the importer's own config. Failing that it tries the others,
// since a world's module often lies beside the folders that the game's configs include.
func (r *references) resolve(build api.PluginBuild, args api.OnResolveArgs) api.ResolveResult {
	question := api.ResolveOptions{Importer: args.Importer, ResolveDir: args.ResolveDir, Kind: args.Kind, PluginData: resolving{}}
	nearest := build.Resolve(args.Path, question)
	var configs []string
	if owner := r.owner(args.Importer); owner != "" {
		configs = []string{owner}
	} else if len(nearest.Errors) > 0 {
		for _, config := range r.around(args.Importer) {
			configs = append(configs, config.path)
		}
	}
	for _, config := range configs {
		if found := resolveUnder(config, args.Path, question); len(found.Errors) == 0 && found.Path != "" {
			return found
		}
	}
	return nearest
}

func resolveUnder(config, specifier string, question api.ResolveOptions) (found api.ResolveResult) {
	options := forNode(filepath.Dir(config))
	options.Tsconfig, options.Bundle, options.Stdin = config, true, &api.StdinOptions{}
	options.Plugins = []api.Plugin{{Name: "resolve", Setup: func(build api.PluginBuild) {
		build.OnStart(func() (api.OnStartResult, error) {
			found = build.Resolve(specifier, question)
			return api.OnStartResult{}, nil
		})
	}}}
	api.Build(options)
	return found
}

// compileUnder compiles one file with a config's settings. The code ends with its source map.
func compileUnder(config, dir, file, firstLine string) api.OnLoadResult {
	options := forNode(dir)
	options.Tsconfig, options.EntryPoints, options.Outfile = config, []string{file}, file+".js"
	options.Sourcemap, options.Banner = api.SourceMapInline, map[string]string{"js": firstLine}
	built := api.Build(options)
	if len(built.Errors) > 0 {
		return api.OnLoadResult{Errors: built.Errors}
	}
	return api.OnLoadResult{Contents: new(string(built.OutputFiles[0].Contents)), Loader: api.LoaderDefault, Warnings: built.Warnings}
}
