package starter

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/mod/modfile"
)

const modulePath = "simulate.example/simulate"

// Go returns a module with a world, a command around it, a scenario and tests.
// No proxy serves simulate, so the module points at a checkout: the given
// source, or if that is empty, one that is found.
func Go(source string) (Files, error) {
	if source == "" {
		source = findCheckout()
	}
	if source == "" {
		return nil, errors.New("the Go starter builds against a checkout of simulate, and none was found; name one with --source DIR")
	}
	source, err := filepath.Abs(source)
	if err != nil {
		return nil, err
	}
	ours := readModule(source)
	if ours == nil {
		return nil, fmt.Errorf("%s has no go.mod for %s; give --source the top folder of a checkout", source, modulePath)
	}

	// With the checkout's requirements and sums, the module builds with no `go mod tidy`.
	theirs := &modfile.File{}
	if err := errors.Join(theirs.AddModuleStmt("game"), theirs.AddGoStmt(ours.Go.Version), theirs.AddReplace(modulePath, "", source, "")); err != nil {
		return nil, err
	}
	theirs.AddNewRequire(modulePath, "v0.0.0", false)
	for _, required := range ours.Require {
		theirs.AddNewRequire(required.Mod.Path, required.Mod.Version, true)
	}
	files := template("_go")
	files["go.mod"] = modfile.Format(theirs.Syntax)
	files["go.sum"], err = os.ReadFile(filepath.Join(source, "go.sum"))
	return files, err
}

// findCheckout looks upward from the working folder, from this file as it was
// compiled, and from the program. It returns "" if none is in a checkout.
func findCheckout() string {
	working, _ := os.Getwd()
	_, compiled, _, _ := runtime.Caller(0)
	program, _ := os.Executable()
	for _, dir := range []string{working, filepath.FromSlash(compiled), program} {
		for ; filepath.IsAbs(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if readModule(dir) != nil {
				return dir
			}
		}
	}
	return ""
}

// readModule returns a folder's go.mod if it is simulate's, and else nil.
func readModule(dir string) *modfile.File {
	text, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	if err != nil || modfile.ModulePath(text) != modulePath {
		return nil
	}
	module, err := modfile.Parse("go.mod", text, nil)
	if err != nil || module.Go == nil {
		return nil
	}
	return module
}
