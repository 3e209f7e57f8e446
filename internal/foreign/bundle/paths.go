package bundle

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// Shown returns a path as users are shown it: from the working directory if it lies under it.
func Shown(path string) string {
	if here, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return path
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// unescape turns one of a source map's relative URLs into a path.
func unescape(source string) string {
	if path, err := url.PathUnescape(source); err == nil {
		return path
	}
	return source
}

var loaders = map[string]api.Loader{
	".ts": api.LoaderTS, ".mts": api.LoaderTS, ".js": api.LoaderJS, ".mjs": api.LoaderJS,
}

// importMeta gives each file that mentions import.meta its own, so that it can
// read the level or wasm file beside it. A script has none.
var importMeta = api.Plugin{Name: "import.meta", Setup: func(build api.PluginBuild) {
	build.OnLoad(api.OnLoadOptions{Filter: `\.m?[jt]s$`, Namespace: "file"}, func(file api.OnLoadArgs) (api.OnLoadResult, error) {
		source, err := os.ReadFile(file.Path)
		if err != nil || !strings.Contains(string(source), "import.meta") {
			return api.OnLoadResult{}, err
		}
		address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(file.Path), "/")}
		meta := `{"url": ` + quote(address.String()) + `, "filename": ` + quote(file.Path) + `, "dirname": ` + quote(filepath.Dir(file.Path)) + `}`
		result := api.Transform(string(source), api.TransformOptions{
			Loader: loaders[filepath.Ext(file.Path)], Sourcefile: file.Path, Sourcemap: api.SourceMapInline,
			Define: map[string]string{"import.meta": meta},
		})
		code := string(result.Code)
		return api.OnLoadResult{Contents: &code, Loader: api.LoaderJS, Errors: result.Errors}, nil
	})
}}
