package kube

import (
	"strings"
	"testing"
	"time"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/extern"
)

func TestAPodGetsTheAdapterAndItsStart(t *testing.T) {
	project(t, map[string]string{
		"load/scenario.yaml": "world: runner\nadapter: ./adapter.ts", "load/adapter.ts": "export * from '../client/net';", "client/net.ts": "export const connect = 1;",
	})
	scenario := load(t, "load/scenario.yaml")
	start := time.Unix(1e9, 0)
	parcel, err := Pack(Order{Start: start}, scenario, game.Source{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	var manifest strings.Builder
	if err := (Job{CPU: "1", Memory: "1Gi", Parcel: parcel}).WriteManifest(t.Context(), Kubectl{}, &manifest); err != nil || strings.Contains(manifest.String(), "secretKeyRef") {
		t.Errorf("pods with no token would wait for a Secret: %v", err)
	}
	mounted := mount(t, parcel)
	t.Chdir(t.TempDir())
	order, err := Unpack(mounted)
	if err != nil || !order.Start.Equal(start) {
		t.Fatal(order, err)
	}
	if built, err := extern.BundleAdapter(load(t, order.Scenario)); err != nil || !strings.Contains(built.Code, "connect = 1") {
		t.Error(built, err)
	}
}
