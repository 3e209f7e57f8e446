package bundle

import (
	"io/fs"
	"path"

	"github.com/evanw/esbuild/pkg/api"
)

// Embedded bundles one folder of TypeScript files, which import only each
// other and Node's own modules, into a CommonJS script.
func Embedded(files fs.FS, dir, entry string) (string, error) {
	plugin := api.Plugin{Name: "embedded", Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: `\.ts$`}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			return api.OnResolveResult{Namespace: "embedded", Path: path.Join(dir, args.Path)}, nil
		})
		build.OnLoad(api.OnLoadOptions{Filter: ".", Namespace: "embedded"}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
			source, err := fs.ReadFile(files, args.Path)
			contents := string(source)
			return api.OnLoadResult{Contents: &contents, Loader: api.LoaderTS}, err
		})
	}}
	result := api.Build(api.BuildOptions{
		EntryPoints: []string{entry}, Bundle: true, Platform: api.PlatformNode, Format: api.FormatIIFE,
		Banner: map[string]string{"js": `"use strict";`}, Plugins: []api.Plugin{plugin},
	})
	if len(result.Errors) > 0 {
		return "", mistakes(dir, result.Errors)
	}
	return string(result.OutputFiles[0].Contents), nil
}
