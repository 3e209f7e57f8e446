package html

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"path"
	"sync"

	"github.com/evanw/esbuild/pkg/api"
)

//go:embed *.tmpl script/*.ts style/*.css
var files embed.FS

// assets are the script and the style sheet that every page carries.
type assets struct {
	Script template.JS
	Style  template.CSS
	// ScriptHash lets the page's content policy allow that script and no other.
	ScriptHash string
}

var bundled = sync.OnceValues(func() (assets, error) {
	script, err := bundle("script/main.ts", api.LoaderTS)
	if err != nil {
		return assets{}, err
	}
	style, err := bundle("style/main.css", api.LoaderCSS)
	hash := sha256.Sum256([]byte(script))
	return assets{template.JS(script), template.CSS(style), base64.StdEncoding.EncodeToString(hash[:])}, err
})

// bundle joins an embedded file with those that it imports from its folder.
func bundle(entry string, loader api.Loader) (string, error) {
	const namespace = "page"
	result := api.Build(api.BuildOptions{
		EntryPoints: []string{entry}, Bundle: true, Format: api.FormatIIFE, MinifyWhitespace: true, MinifySyntax: true,
		Plugins: []api.Plugin{{Name: namespace, Setup: func(build api.PluginBuild) {
			build.OnResolve(api.OnResolveOptions{Filter: "."}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
				return api.OnResolveResult{Path: path.Join(path.Dir(entry), path.Base(args.Path)), Namespace: namespace}, nil
			})
			build.OnLoad(api.OnLoadOptions{Filter: "."}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
				source, err := files.ReadFile(args.Path)
				return api.OnLoadResult{Contents: new(string(source)), Loader: loader}, err
			})
		}}},
	})
	if len(result.Errors) > 0 {
		return "", fmt.Errorf("bundle %s: %s", entry, result.Errors[0].Text)
	}
	return string(result.OutputFiles[0].Contents), nil
}
