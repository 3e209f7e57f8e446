package bundle

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// manifest is a package.json.
type manifest struct {
	Name string

	Dependencies, DevDependencies, OptionalDependencies, PeerDependencies map[string]string
}

func readManifest(dir string) (m manifest) {
	text, _ := os.ReadFile(filepath.Join(dir, "package.json"))                 // most folders have none
	_ = json.Unmarshal([]byte(strings.TrimPrefix(string(text), "\uFEFF")), &m) // and npm explains a broken one
	return m
}

// packageName is the start of a specifier, with any scope.
func packageName(specifier string) string {
	parts := strings.SplitN(specifier, "/", 3)
	if strings.HasPrefix(specifier, "@") && len(parts) > 1 {
		return parts[0] + "/" + parts[1]
	}
	return parts[0]
}

// missing explains an import that leads nowhere. It never advises installing a
// name that no package.json lists: a mistyped alias may be a stranger's package.
func missing(specifier, from string) error {
	name := packageName(specifier)
	for dir := range ancestors(from) {
		if real, err := filepath.EvalSymlinks(filepath.Join(dir, "node_modules", name)); err == nil && isInstalled(real) {
			return fmt.Errorf("the package %q in %s has no module %q; check the import, or install it again", name, Shown(dir), specifier)
		} else if err == nil {
			return fmt.Errorf("the workspace package in %s has no module %q; build it, or lead to its source with the `paths` of tsconfig.json", Shown(real), specifier)
		}
		if listed := readManifest(dir); listed.Dependencies[name] != "" || listed.DevDependencies[name] != "" {
			return fmt.Errorf("the package %q is not installed; %s", name, howToInstall(dir))
		}
	}
	return fmt.Errorf("cannot find %q; if it is a package, add it with `npm install`, and if it is an alias, check its spelling and the `paths` of tsconfig.json", specifier)
}

// installers are the commands that go with the files at the root of a project or a workspace.
var installers = []struct{ file, command string }{
	{"pnpm-lock.yaml", "pnpm install"}, {"pnpm-workspace.yaml", "pnpm install"},
	{"yarn.lock", "yarn install"}, {"package-lock.json", "npm ci"},
}

func howToInstall(project string) string {
	for dir := range ancestors(project) {
		for _, installer := range installers {
			if isFile(filepath.Join(dir, installer.file)) {
				return fmt.Sprintf("run `%s` in %s", installer.command, dir)
			}
		}
	}
	return "run `npm install` in " + project
}
