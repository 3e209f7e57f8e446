package extern

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/sys/subprocess"
	"simulate.example/simulate/scenarios"
)

// execPatience is how long a program may stay silent before it has hung.
const execPatience = 5 * time.Second

func prepareExec(scenario *scenarios.Scenario) (*program, error) {
	command := scenario.World.Exec
	path := command[0]
	if filepath.Base(path) != path {
		path = scenario.Path(path)
	}
	path, err := exec.LookPath(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; %s", scenario.Where("world"), err, howToName(command[0], err))
	}
	hash := sha256.New()
	hashFile(hash, path)
	for _, argument := range command[1:] { // an interpreter's script is among them
		fmt.Fprintf(hash, "%q", argument)
		hashFile(hash, scenario.Path(argument))
	}
	return &program{
		source:  game.Source{Name: strings.Join(command, " "), Runtime: "exec", Predicts: true},
		build:   func([]string) string { return fmt.Sprintf("%x", hash.Sum(nil)[:8]) },
		options: subprocess.Options{Path: path, Args: command[1:], Patience: execPatience},

		silenceAdvice: " (end each reply with Done, and then flush standard output)",
	}, nil
}

// howToName advises on a program that could not be found or run.
func howToName(program string, err error) string {
	switch {
	case errors.Is(err, fs.ErrPermission):
		return "make it executable, or name its interpreter first, as in [python3, world.py]"
	case errors.Is(err, exec.ErrNotFound) && strings.Contains(program, " "):
		return "put a comma between the program and each argument"
	default:
		return "build it first, and write a path from the scenario's folder as ./name"
	}
}

// hashFile adds a path's contents if it is a file that can be read.
func hashFile(hash io.Writer, path string) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return
	}
	if file, err := os.Open(path); err == nil {
		_, _ = io.Copy(hash, file)
		_ = file.Close()
	}
}
