package bundle

import (
	"os"
	"regexp"

	"github.com/evanw/esbuild/pkg/api"
)

// metaNames are how a file asks where it lies, to read the level or wasm file
// beside it. A script has no answer, so they become a variable of each file.
var metaNames = map[string]string{"import.meta": "__meta", "__dirname": "__meta.dirname", "__filename": "__meta.filename"}

var (
	mentionsMeta = regexp.MustCompile(`import\.meta|__dirname|__filename`)
	hashbang     = regexp.MustCompile(`^\x{FEFF}?#!`)
)

// declareMeta adds that variable to a file's first line, which moves no other.
func declareMeta(dir string) api.Plugin {
	return api.Plugin{Name: "import.meta", Setup: func(build api.PluginBuild) {
		build.OnLoad(api.OnLoadOptions{Filter: `\.[cm]?[jt]sx?$`, Namespace: "file"}, func(file api.OnLoadArgs) (api.OnLoadResult, error) {
			source, err := os.ReadFile(file.Path)
			if err != nil || !mentionsMeta.Match(source) {
				return api.OnLoadResult{}, err
			}
			code := "const __meta = __host.meta(" + quote(portable(dir, file.Path)) + ");" + hashbang.ReplaceAllString(string(source), "//")
			return api.OnLoadResult{Contents: &code, Loader: api.LoaderDefault}, nil
		})
	}}
}
