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

// sources loads the user's files, each under its own config. It adds that variable to a
// file's first line, which moves no other.
func sources(dir string, references *references) api.Plugin {
	return api.Plugin{Name: "sources", Setup: func(build api.PluginBuild) {
		build.OnLoad(api.OnLoadOptions{Filter: `\.[cm]?[jt]sx?$`, Namespace: "file"}, func(file api.OnLoadArgs) (api.OnLoadResult, error) {
			source, err := os.ReadFile(file.Path)
			if err != nil {
				return api.OnLoadResult{}, err
			}
			var declaration string
			if mentionsMeta.Match(source) {
				declaration = "const __meta = __host.meta(" + quote(portable(dir, file.Path)) + ");"
			}
			if config := references.owner(file.Path); config != "" {
				return compileUnder(config, dir, file.Path, declaration), nil
			}
			code := declaration + hashbang.ReplaceAllString(string(source), "//")
			return api.OnLoadResult{Contents: &code, Loader: api.LoaderDefault}, nil
		})
	}}
}
