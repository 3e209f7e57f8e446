package cli

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"net"
	"os"
	"os/exec"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"simulate.example/simulate/server/host"
)

// serves is the script command `serves ARGS...`. It starts `simulate serve` for the rest of
// the script, sets $ADDRESS and $FINGERPRINT, and keeps its standard error in serve.log.
func serves(ts *testscript.TestScript, _ bool, args []string) {
	log, err := os.Create(ts.MkAbs("serve.log"))
	ts.Check(err)
	server := exec.Command("simulate", append([]string{"serve"}, args...)...)
	server.Dir, server.Stderr = ts.MkAbs("."), log
	server.Env = append(os.Environ(), "SIMULATE_TOKEN="+ts.Getenv("SIMULATE_TOKEN"))
	stdout, err := server.StdoutPipe()
	ts.Check(err)
	ts.Check(server.Start())
	ts.Defer(func() { _, _, _ = server.Process.Kill(), server.Wait(), log.Close() })
	var ready struct{ Address, Fingerprint string }
	ts.Check(json.NewDecoder(stdout).Decode(&ready))
	ts.Setenv("ADDRESS", ready.Address)
	ts.Setenv("FINGERPRINT", ready.Fingerprint)
}

// probes is the script command `probes NAME`. For the rest of the script, a probe at $PROBE with
// the certificate of that name reports a loop of 77 players.
func probes(ts *testscript.TestScript, _ bool, args []string) {
	probe, err := host.ListenProbe(host.Loop{Timestep: 1.0 / 60}, host.Options{CertFile: ts.MkAbs(args[0] + ".pem"), KeyFile: ts.MkAbs(args[0] + ".key")})
	ts.Check(err)
	ts.Setenv("PROBE", probe.Addr().String())
	ctx, stop := context.WithCancel(context.Background())
	ts.Defer(stop)
	go func() { _ = probe.Serve(ctx) }()
	go func() {
		for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
			probe.Begin(time.Now())
			probe.End(host.Tick{Passes: 1, Players: 77})
		}
	}()
}

// certificate is the script command `certificate NAME`. It writes NAME.pem, which is
// for 127.0.0.1 and its own authority, and NAME.key.
func certificate(ts *testscript.TestScript, _ bool, args []string) {
	public, private, err := ed25519.GenerateKey(nil)
	ts.Check(err)
	template := &x509.Certificate{
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour),
		IsCA: true, BasicConstraintsValid: true,
	}
	template.Subject.CommonName = args[0]
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	ts.Check(err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]+".pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}), 0o600))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]+".key"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
}
