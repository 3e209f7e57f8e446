package wasm

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tetratelabs/wazero"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/fault"
)

func TestAFaultHasItsFunctionAndLine(t *testing.T) {
	for name, want := range map[string]string{
		"BAD_ADDRESS": "in apply_intent: out of bounds memory access",
		"DIVIDES":     "in apply_intent: integer divide by zero",
		"ASSERTS":     "in apply_intent: the world aborted; it last printed:\nAssertion failed: zero",
		"EXITS":       "in apply_intent: the world called exit(3)",
		"FAILS":       "in apply_intent: no level",
		"MISTYPES":    `in apply_intent: sliders has no field "mvoe"`,
		"LEAKS":       "in apply_intent: the world's memory passed its limit of 8 MB",
		"OVERFLOWS":   "in deep: the stack is full",
	} {
		t.Run(name, func(t *testing.T) {
			_, err := openSlider(t, resolve(t, planted(t, name, "world.memory_mb=8")), engine.Options{}).slide(1)
			if got := faultOf(t, err); got.Kind != fault.Crash || !strings.HasPrefix(got.Message, want) || got.Location != lineOf(t, name) {
				t.Errorf("got %#v, want %q at %s", got, want, lineOf(t, name))
			}
		})
	}
	if xs, err := openSlider(t, resolve(t, planted(t, "NONE")), engine.Options{}).slide(2); err != nil || !slices.Equal(xs, []float64{1, 2}) {
		t.Errorf("the mended toy gave %v, %v", xs, err)
	}
}

func TestAHangIsStoppedWhileTheCollectorWaits(t *testing.T) {
	for _, name := range []string{"LOOPS", "RECURSES", "SLEEPS"} {
		t.Run(name, func(t *testing.T) {
			s := openSlider(t, resolveWith(t, planted(t, name), 400*time.Millisecond), engine.Options{})
			// A collection stops every goroutine, the watchdog too, until the loop lets itself be stopped.
			defer time.AfterFunc(50*time.Millisecond, runtime.GC).Stop()
			_, err := s.slide(1)
			if got := faultOf(t, err); got.Kind != fault.Hang || got.Location != lineOf(t, name) {
				t.Errorf("got %#v, want a hang at %s", got, lineOf(t, name))
			}
		})
	}
}

func TestWithoutDebugInformationAFaultHasItsFunction(t *testing.T) {
	scenario := planted(t, "DIVIDES")
	must(t, os.WriteFile(scenario.Path("toy.wasm"), bytes.ReplaceAll(built(t, toySource), []byte(".debug_"), []byte(".other_")), 0o600))
	g := resolve(t, scenario)
	_, err := openSlider(t, g, engine.Options{}).slide(1)
	if got := faultOf(t, err); !strings.Contains(got.Message, "apply_intent: integer divide") || got.Location != "" || !strings.Contains(strings.Join(g.Notes, ""), "-g") {
		t.Errorf("got %#v, and the notes %q", got, g.Notes)
	}
}

func TestAFileThatCannotBeAWorldIsRefusedByName(t *testing.T) {
	toy := built(t, toySource)
	rename := func(from, to string) []byte { return bytes.ReplaceAll(toy, []byte(from), []byte(to)) }
	for want, module := range map[string][]byte{
		`it is not WebAssembly: it lacks the header "\x00asm", and starts with "\x7fELF"`: []byte("\x7fELF"),
		"it is not WebAssembly": {},
		"it is a component":     []byte("\x00asm\x0d\x00\x01\x00"),
		"cut short":             toy[:1000],
		"does not export sim_buffer, sim_open, sim_": []byte(magic + "\x05\x03\x01\x00\x01"),
		"does not export sim_read_pose;":             rename("sim_read_pose", "sim_read_nose"),
		`does not export its memory`:                 rename("\x06memory", "\x06memoir"),
		`imports "fd_wrote" from "wasi_snapshot_pre`: rename("fd_write", "fd_wrote"),
		"lacks sim_step; fill in .step of sim_game":  built(t, toySource, "-DNO_STEP"),
		"sim_buffer is (i32, i32), and must be":      bytes.ReplaceAll(rename("\x0asim_buffer", "\x0asim_bufor_"), []byte("\x0dsim_configure"), []byte("\x8a\x80\x80\x00sim_buffer")),
	} {
		_, err := Load(t.Context(), scenarioWith(t, module))
		if _, isFault := errors.AsType[*fault.Fault](err); err == nil || isFault || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a mistake with %q", err, want)
		}
	}
}

func TestOnlyTheDataFolderCanBeRead(t *testing.T) {
	for data, want := range map[string]float64{"./data": 7, "null": 0} {
		scenario := planted(t, "READS_FILES", "world.data="+data)
		must(t, os.Mkdir(scenario.Path("data"), 0o700))
		must(t, os.WriteFile(scenario.Path("data/speed"), []byte("7"), 0o600))
		must(t, os.WriteFile(scenario.Path("secret"), []byte("3"), 0o600))
		_ = os.Symlink("../secret", scenario.Path("data/link")) // Windows may refuse
		if xs, err := openSlider(t, resolve(t, scenario), engine.Options{}).slide(1); err != nil || xs[0] != want {
			t.Errorf("with the data %s, the files were worth %v (%v), want %v", data, xs, err, want)
		}
	}
}

func TestTheBuildCoversTheDataAndNotWhereItLies(t *testing.T) {
	build := func(level string) string {
		scenario := planted(t, "NONE", "world.data=./data")
		must(t, os.Mkdir(scenario.Path("data"), 0o700))
		must(t, os.WriteFile(scenario.Path("data/level"), []byte(level), 0o600))
		g := resolve(t, scenario)
		if want := []string{scenario.Path("toy.wasm"), scenario.Path("data/level")}; !slices.Equal(g.Files, want) {
			t.Errorf("its files are %q, want %q", g.Files, want)
		}
		return g.Build
	}
	if first := build("1"); first != build("1") || first == build("2") {
		t.Error("the build does not follow the data's contents alone")
	}
}

func TestCompiledCodeIsCachedAndADamagedCacheIsPassedOver(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the cache's folder is moved by a variable that only Linux reads")
	}
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	scenario := planted(t, "DIVIDES")
	cached := func() os.FileInfo {
		_, err := openSlider(t, resolve(t, scenario), engine.Options{}).slide(1)
		files, _ := filepath.Glob(os.Getenv("XDG_CACHE_HOME") + "/simulate/wasm/*/*")
		if len(files) != 1 || faultOf(t, err).Location != lineOf(t, "DIVIDES") {
			t.Fatalf("the cache has %v, and the fault is %v", files, err)
		}
		info, err := os.Stat(files[0])
		must(t, err)
		return info
	}
	if !os.SameFile(cached(), cached()) {
		t.Error("it was compiled again")
	}
	files, _ := filepath.Glob(os.Getenv("XDG_CACHE_HOME") + "/simulate/wasm/*/*")
	must(t, os.Truncate(files[0], 5000))
	cached()
}

// FuzzRewrite holds that nothing panics, and that rewriting keeps a valid module valid.
func FuzzRewrite(f *testing.F) {
	// A memory, a mutable global, and a start function with a loop.
	f.Add([]byte(magic + "\x01\x04\x01\x60\x00\x00\x03\x02\x01\x00\x05\x03\x01\x00\x01\x06\x06\x01\x7f\x01\x41\x05\x0b\x08\x01\x00" +
		"\x0a\x0b\x01\x09\x00\x03\x40\x23\x00\x0d\x00\x0b\x0b"))
	f.Fuzz(func(t *testing.T, file []byte) {
		sections, err := split(file)
		if err != nil {
			return
		}
		readSymbols(readDWARF(sections))
		m, err := rewrite(sections, sections.stackFloor(readDWARF(sections)))
		if err != nil || len(file) > 200 || len(sections.known[memorySection]) < 2 {
			return
		}
		m.original(len(file) / 2)
		// wazero takes a count at its word, so it is given only files whose counts are small.
		if slices.ContainsFunc(file, func(b byte) bool { return b >= 0x80 }) {
			return
		}
		r := wazero.NewRuntimeWithConfig(context.Background(), wazero.NewRuntimeConfigInterpreter())
		if _, err := r.CompileModule(context.Background(), file); err == nil {
			_, err = r.CompileModule(context.Background(), m.binary)
			must(t, err)
		}
	})
}
