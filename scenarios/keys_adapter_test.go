package scenarios_test

import (
	"strings"
	"testing"

	"simulate.example/simulate/scenarios"
)

func TestAnAdapterIsAModuleANameOrAColyseusRoom(t *testing.T) {
	for written, want := range map[string]string{"./adapter.ts": "./adapter.ts step", "walkers": "walkers step", "{colyseus: {room: arena}}": "colyseus queue"} {
		s, err := scenarios.Load("runner", "adapter="+written)
		if err != nil {
			t.Fatal(err)
		}
		inputs := "step"
		if s.Server.Acknowledges() {
			inputs = s.Server.Inputs
		}
		if got := s.Adapter.String() + " " + inputs; got != want {
			t.Errorf("%s: got %s, want %s", written, got, want)
		}
	}
}

func TestAServerURLMustBeLoopback(t *testing.T) {
	for url, want := range map[string]string{
		"ws://127.0.0.1:8080": "", "http://LocalHost:2567/game": "", "udp://[::1]:9": "", "ws://127.8.0.1:0": "",
		"ws://game.test:8080": "--server", "ws://127.0.0.1@game.test": "--server", "ws://localhost.game.test": "--server",
		"ws://192.0.2.1:80": "--server", "ws://0.0.0.0:80": "--server", `ws://game.test\@127.0.0.1`: "a URL", "localhost:8080": "a URL",
	} {
		_, err := scenarios.Load("runner", "server.url='"+url+"'")
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", url, err, want)
		}
	}
}

func TestSettingsLeaveOutAnAdaptersSecrets(t *testing.T) {
	s, err := scenarios.Load("runner", "server.url='ws://me:secret@127.0.0.1:80/play?key=secret'", "adapter={colyseus: {room: arena, options: {key: secret}}}")
	if err != nil {
		t.Fatal(err)
	}
	settings := s.Settings()
	for key, value := range settings {
		if strings.Contains(value, "secret") {
			t.Errorf("%s is %s", key, value)
		}
	}
	if settings["server.url"] != "ws://127.0.0.1:80/play" || settings["adapter.colyseus.room"] != "arena" {
		t.Error(settings)
	}
}

func TestMistakesAboutATeamsOwnServerAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"server: {command: [node, server.js]}":                       "own.yaml:2: server.command: say where this server will listen",
		"adapter: ./adapter.py":                                      "own.yaml:2: adapter: expected a .ts or .js file",
		"adapter: {colyseus: {}}":                                    `"room" is missing`,
		"adapter: {colyseus: {room: arena}}\nserver: {inputs: step}": "own.yaml:3: server.inputs: a Colyseus room acknowledges",
	} {
		if _, err := scenarios.Parse("own.yaml", []byte("world: runner\n"+text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
