package bundle

import (
	"os"
	"path/filepath"
	"testing"
)

func configOf(t *testing.T, text string) (*tsconfig, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "tsconfig.json")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return readTSConfig(path)
}

func TestWhichFilesAConfigHolds(t *testing.T) {
	for text, want := range map[string]bool{
		`{}`:                                  true,
		`{"files": []}`:                       false,
		`{"files": ["./src/game/kart.ts"]}`:   true,
		`{"include": ["src/"]}`:               true,
		`{"include": ["sr"]}`:                 false,
		`{"include": ["src/*.ts"]}`:           false,
		`{"include": ["src/game/**/k?rt.*"]}`: true,
		`{"include": ["${configDir}/src"]}`:   true,
		`{"exclude": ["**/game"]}`:            false,
	} {
		config, err := configOf(t, text)
		if err != nil {
			t.Fatal(err)
		}
		if got := config.holds(filepath.Join(filepath.Dir(config.path), "src", "game", "kart.ts")); got != want {
			t.Errorf("%s: %v, want %v", text, got, want)
		}
	}
}

func FuzzTSConfig(f *testing.F) {
	f.Add(`{"extends": ["./tsconfig"], "include": ["**/*", "[("], /* c */ "references": [{"path": "."},]}`)
	f.Fuzz(func(t *testing.T, text string) {
		if config, err := configOf(t, text); err == nil {
			config.holds(config.path)
		}
	})
}
