package kube

import (
	"encoding/base64"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/scenarios"
)

func project(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		writeFile(t, name, text)
	}
}

func load(t *testing.T, name string, overrides ...string) *scenarios.Scenario {
	scenario, err := scenarios.Load(name, overrides...)
	if err != nil {
		t.Fatal(err)
	}
	return scenario
}

// mount lays out a parcel's ConfigMap as a kubelet does.
func mount(t *testing.T, parcel Parcel) string {
	_, configMap, err := Job{CPU: "0.5", Memory: "64M", Parcel: parcel}.objects(t.Context(), Kubectl{})
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, orderKey), configMap["data"].(object)[orderKey].(string))
	for key, text := range configMap["binaryData"].(object) {
		data, _ := base64.StdEncoding.DecodeString(text.(string))
		writeFile(t, filepath.Join(dir, key), string(data))
	}
	return dir
}

func TestWhatAPodIsSent(t *testing.T) {
	noise := make([]byte, maxParcel)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	project(t, map[string]string{
		"ca.pem": "an authority", "game/unused.py": "", "game/world.py": "new", "game/compiled": "\x7fELF",
		"game/rules.lua": `require("loot")`, "game/loot.lua": "",
		"game/scenario.yaml": "world: {exec: [./compiled, world.py]}\nscripts: [rules.lua]",
		"levels/one.txt":     "", "levels/.env": "", "game/small.bin": "", "game/large.bin": string(noise), "game/key.pem": "-----BEGIN PRIVATE KEY-----",
	})
	scenario := load(t, "game/scenario.yaml", "params.greeting=$(HOME)")
	world := game.Source{Files: []string{scenario.Path("large.bin"), scenario.Path("small.bin"), scenario.Path("key.pem")}}
	parcel, err := Pack(Order{CAFile: "ca.pem"}, scenario, world, []string{"levels"})
	if err != nil || !slices.Equal(parcel.LeftOut, []string{"game/key.pem", "game/large.bin"}) {
		t.Fatal(parcel.LeftOut, err)
	}

	project(t, map[string]string{"game/world.py": "the image's old copy"})
	order, err := Unpack(mount(t, parcel))
	if err != nil {
		t.Fatal(err)
	}
	if there := load(t, order.Scenario, order.Overrides...); there.Params["greeting"] != "$(HOME)" {
		t.Errorf("the pod has params %v", there.Params)
	}
	for path, want := range map[string]string{order.CAFile: "an authority", "game/world.py": "new"} {
		if text, _ := os.ReadFile(path); string(text) != want {
			t.Errorf("%s holds %q", path, text)
		}
	}
	files, _ := fs.Glob(os.DirFS("."), "*/*")
	if want := []string{"game/loot.lua", "game/rules.lua", "game/scenario.yaml", "game/small.bin", "game/world.py", "levels/one.txt"}; !slices.Equal(files, want) {
		t.Errorf("the pod has %q", files)
	}
}

func TestADataFolderTravelsWithoutItsHiddenFiles(t *testing.T) {
	project(t, map[string]string{"game/s.yaml": "world: {wasm: ./w.wasm, data: ../assets}", "game/w.wasm": "", "assets/.env": ""})
	scenario := load(t, "game/s.yaml")
	parcel, err := Pack(Order{}, scenario, game.Source{Files: []string{scenario.Path("../assets/.env")}}, nil)
	if err != nil || !slices.Equal(parcel.LeftOut, []string{"assets/.env"}) {
		t.Fatal(parcel.LeftOut, err)
	}
	project(t, nil)
	if _, err := Unpack(mount(t, parcel)); err != nil {
		t.Fatal(err)
	}
	if entries, err := os.ReadDir("assets"); err != nil || len(entries) > 0 {
		t.Error(entries, err)
	}
}

func TestAnotherBuildIsNamed(t *testing.T) {
	pod := &Unpacked{Order: Order{Checked: Checked{Build: "a", Runtime: "node v20"}}}
	for want, world := range map[string]game.Source{
		"": {Build: "a", Runtime: "node v20"}, "their runtime is node v22, and not node v20": {Build: "b", Runtime: "node v22"},
		"a file in the image differs": {Build: "b", Runtime: "node v20"},
	} {
		if notes := strings.Join(pod.Differences(world), ""); (notes == "") != (want == "") || !strings.Contains(notes, want) {
			t.Errorf("%+v: %q", world, notes)
		}
	}
}

func TestWhatCannotBeSent(t *testing.T) {
	noise := make([]byte, maxParcel)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	project(t, map[string]string{"level.bin": string(noise), "key.pem": "-----BEGIN PRIVATE KEY-----", "world.ts": ""})
	absolute, _ := filepath.Abs("world.ts")
	for want, given := range map[string]struct {
		order              Order
		overrides, include []string
	}{
		"more than 900 KiB":                   {include: []string{"level.bin"}},
		"--include":                           {include: []string{"absent"}},
		"holds a private key":                 {order: Order{CAFile: "key.pem"}},
		"the path from the scenario's folder": {overrides: []string{"world=" + absolute, "behavior=null"}},
	} {
		scenario := load(t, "runner", given.overrides...)
		if _, err := Pack(given.order, scenario, game.Source{}, given.include); err == nil {
			t.Errorf("no error, want %q", want)
		} else {
			expectText(t, err.Error(), want)
		}
	}
}

func TestAnOrderOfAnotherFormatIsRefused(t *testing.T) {
	_, err := Unpack(mount(t, Parcel{Order: Order{Format: bundledFormat + 1}}))
	if err == nil {
		t.Fatal("no error")
	}
	expectText(t, err.Error(), "another version")
}
