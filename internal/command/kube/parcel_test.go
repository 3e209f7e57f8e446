package kube

import (
	"encoding/base64"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"simulate.example/simulate/internal/game/extern"
	"simulate.example/simulate/scenarios"
)

func project(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		writeFile(t, name, text)
	}
}

func load(t *testing.T, name string, overrides ...string) (*scenarios.Scenario, string) {
	scenario, err := scenarios.Load(name, overrides...)
	if err != nil {
		t.Fatal(err)
	}
	if scenario.World.Module == "" {
		return scenario, ""
	}
	modules, err := extern.Bundle(scenario)
	if err != nil {
		t.Fatal(err)
	}
	return scenario, modules.Hash()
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

func TestAPodRunsTheSameBuild(t *testing.T) {
	const pace = "exports.speed = 6;"
	project(t, map[string]string{
		"node_modules/pace/index.js": pace, "ca.pem": "an authority", "src/game/unused.ts": "",
		"src/game/scenario.yaml": "world: ./world.ts\nbehavior: ./bot.ts", "src/game/bot.ts": "export const bot = 1;",
		"src/game/world.ts": "export * from '@rules';", "src/tsconfig.json": `{"extends": ["../base"]}`,
		"base.json":          `{"compilerOptions": {"paths": {"@rules": ["./src/rules"]}}}`,
		"src/rules/index.ts": "export * from './glide';", "src/rules/glide.ts": "export {speed} from 'pace';",
		"src/levels/one.txt": "", "src/levels/.env": "",
	})
	scenario, build := load(t, "src/game/scenario.yaml", "params.greeting=$(HOME)")
	parcel, err := Pack(Order{CAFile: "ca.pem"}, scenario, []string{"src/levels"})
	if err != nil {
		t.Fatal(err)
	}

	project(t, map[string]string{"node_modules/pace/index.js": pace, "src/game/world.ts": "the image's old copy"})
	order, err := Unpack(mount(t, parcel))
	if err != nil {
		t.Fatal(err)
	}
	if there, buildThere := load(t, order.Scenario, order.Overrides...); buildThere != build || there.Params["greeting"] != "$(HOME)" {
		t.Errorf("the pod has build %s and params %v, want build %s", buildThere, there.Params, build)
	}
	if authority, _ := os.ReadFile(order.CAFile); string(authority) != "an authority" {
		t.Errorf("the authority is %q", authority)
	}
	files, _ := fs.Glob(os.DirFS("src"), "*/*")
	if want := []string{"game/bot.ts", "game/scenario.yaml", "game/world.ts", "levels/one.txt", "rules/glide.ts", "rules/index.ts"}; !slices.Equal(files, want) {
		t.Errorf("the pod has %q", files)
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
		scenario, _ := load(t, "runner", given.overrides...)
		if _, err := Pack(given.order, scenario, given.include); err == nil {
			t.Errorf("no error, want %q", want)
		} else {
			expectText(t, err.Error(), want)
		}
	}
}

func TestAnOrderOfAnotherFormatIsRefused(t *testing.T) {
	_, err := Unpack(mount(t, Parcel{Order: Order{Format: orderFormat + 1}}))
	if err == nil {
		t.Fatal("no error")
	}
	expectText(t, err.Error(), "another version")
}
