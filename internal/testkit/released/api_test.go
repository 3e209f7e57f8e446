package released

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

const (
	module  = "simulate.example/simulate"
	apiFile = "api.bin"
)

func TestTheGoAPIStillHolds(t *testing.T) {
	eachRelease(t, func(t *testing.T, dir string) {
		released, err := gcexportdata.ReadBundle(bytes.NewReader(read(t, dir, apiFile)), token.NewFileSet(), map[string]*types.Package{})
		if len(released) == 0 {
			t.Fatalf("%s holds no package: %v", apiFile, err)
		}
		for _, message := range breaks(released, publicPackages(t)) {
			t.Errorf("a released program may no longer compile: %s", message)
		}
	})
}

// publicPackages loads what another module can import.
func publicPackages(t *testing.T) []*types.Package {
	listed, err := packages.Load(&packages.Config{Context: t.Context(), Mode: packages.NeedName | packages.NeedFiles}, module+"/...")
	must(t, err)
	var paths []string
	for _, p := range listed {
		if p.Name == "main" || slices.Contains(strings.Split(p.PkgPath, "/"), "internal") {
			continue
		}
		paths = append(paths, p.PkgPath)
		// go test reuses a result until a file that this process looked at changes.
		for _, file := range p.GoFiles {
			_, err := os.Stat(file)
			must(t, err)
		}
	}
	loaded, err := packages.Load(&packages.Config{Context: t.Context(), Mode: packages.NeedName | packages.NeedTypes}, paths...)
	must(t, err)
	var public []*types.Package
	for _, p := range loaded {
		if len(p.Errors) > 0 {
			t.Fatal(p.Errors)
		}
		public = append(public, p.Types)
	}
	return public
}

// breaks lists the changes that can stop another module's code from compiling.
func breaks(released, current []*types.Package) (messages []string) {
	changes := apidiff.ModuleChanges(&apidiff.Module{Path: module, Packages: released}, &apidiff.Module{Path: module, Packages: current})
	for _, change := range changes.Changes {
		if !change.Compatible && !onlyInternalNamesDiffer(change.Message) {
			messages = append(messages, change.Message)
		}
	}
	slices.Sort(messages)
	return messages
}

var (
	changedType  = regexp.MustCompile(`: changed from (.+) to (.+)$`)
	internalType = regexp.MustCompile(regexp.QuoteMeta(module) + `/internal/[\w/]+\.\w+`)
)

// onlyInternalNamesDiffer pardons a type that moved or was renamed inside
// internal/, since no other module can write its name.
func onlyInternalNamesDiffer(message string) bool {
	sides := changedType.FindStringSubmatch(message)
	return sides != nil && sides[1] != sides[2] &&
		internalType.ReplaceAllString(sides[1], "internal") == internalType.ReplaceAllString(sides[2], "internal")
}

func TestWhatCountsAsABreak(t *testing.T) {
	const source = `package bots
		import inner "INNER"
		type Config struct { Game *inner.Game; Number int; Witness func(step int64, gather func() []inner.Game) }
		func (Config) Start(*inner.Game, int) {}
		func New(inner.Game) {}`
	released := compile(t, source, "game", "Game")
	for _, c := range []struct{ name, old, new, want string }{
		{"only the move", "", "", ""},
		{"an added function", "func New", "func Other() {}; func New", ""},
		{"a removed function", "func New", "func build", "New: removed"},
		{"a removed method", "Start", "start", "Config.Start: removed"},
		{"a removed field of an internal type", "Game *inner.Game;", "", "Config.Game: removed"},
		{"a changed field", "Number int", "Number string", "Config.Number: changed"},
		{"a changed parameter beside an internal one", "Game, int", "Game, bool", "Config.Start: changed"},
		{"a lost pointer", "Game *inner", "Game inner", "Config.Game: changed"},
	} {
		moved := compile(t, strings.Replace(source, c.old, c.new, 1), "model/match", "Match")
		if got := strings.Join(breaks(released, moved), "\n"); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
	if len(breaks(released, nil)) != 1 {
		t.Error("a removed package is no break")
	}
}

// compile checks a public package whose inner.Game has the given home and name in internal/.
func compile(t *testing.T, source, home, name string) []*types.Package {
	files := token.NewFileSet()
	check := func(path, source string, config types.Config) *types.Package {
		file, err := parser.ParseFile(files, "", source, 0)
		must(t, err)
		p, err := config.Check(module+path, files, []*ast.File{file}, nil)
		must(t, err)
		return p
	}
	inner := check("/internal/"+home, "package inner; type "+name+" struct{}", types.Config{})
	return []*types.Package{check("/bots", strings.ReplaceAll(source, "inner.Game", "inner."+name), types.Config{Importer: onePackage{inner}})}
}

type onePackage struct{ *types.Package }

func (p onePackage) Import(string) (*types.Package, error) { return p.Package, nil }
