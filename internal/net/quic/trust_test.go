package quic

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"
)

// savedPEM writes a block as a Windows editor would, with a BOM and CRLF.
func savedPEM(t *testing.T, kind string, der []byte) string {
	text := strings.ReplaceAll(string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})), "\n", "\r\n")
	file := filepath.Join(t.TempDir(), "file.pem")
	if err := os.WriteFile(file, []byte("\ufeff"+text), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

// issue makes an authority, and has it certify an address for some time from now.
func issue(t *testing.T, ip string, lasts time.Duration) (caFile, certFile, keyFile string) {
	newKey := func() *ecdsa.PrivateKey { return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }
	caKey, key := newKey(), newKey()
	ca := &x509.Certificate{
		Subject: pkix.Name{CommonName: "test authority"}, NotAfter: time.Now().Add(time.Hour),
		IsCA: true, BasicConstraintsValid: true,
	}
	leaf := &x509.Certificate{IPAddresses: []net.IP{net.ParseIP(ip)}, NotAfter: time.Now().Add(lasts)}
	return savedPEM(t, "CERTIFICATE", must(x509.CreateCertificate(rand.Reader, ca, ca, caKey.Public(), caKey))),
		savedPEM(t, "CERTIFICATE", must(x509.CreateCertificate(rand.Reader, leaf, ca, key.Public(), caKey))),
		savedPEM(t, "PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(key)))
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}

func TestCertificatesAreAlwaysVerified(t *testing.T) {
	load := func(ip string, lasts time.Duration) (Identity, string) {
		caFile, certFile, keyFile := issue(t, ip, lasts)
		return must(LoadIdentity(certFile, keyFile)), caFile
	}
	throwAway := must(NewIdentity())
	good, goodCA := load("127.0.0.1", time.Hour)
	misnamed, misnamedCA := load("127.0.0.2", time.Hour)
	expired, expiredCA := load("127.0.0.1", -time.Hour)
	withColons := regexp.MustCompile("..").ReplaceAllString(strings.ToUpper(good.Fingerprint()), ":$0")

	for name, c := range map[string]struct {
		id    Identity
		trust Trust
		want  string
	}{
		"pinned":             {throwAway, Trust{Fingerprint: throwAway.Fingerprint()}, ""},
		"pinned with colons": {good, Trust{Fingerprint: "SHA256" + withColons + "\n"}, ""},
		"another pin":        {throwAway, Trust{Fingerprint: good.Fingerprint()}, "the server's certificate has the fingerprint " + throwAway.Fingerprint()},
		"its authority":      {good, Trust{CAFile: goodCA}, ""},
		"another authority":  {good, Trust{CAFile: expiredCA}, "unknown authority"},
		"system roots":       {good, Trust{}, "is not trusted"},
		"throw-away":         {throwAway, Trust{}, "pass the --fingerprint"},
		"another name":       {misnamed, Trust{CAFile: misnamedCA}, "valid for 127.0.0.2"},
		"expired":            {expired, Trust{CAFile: expiredCA}, "expired"},
	} {
		t.Run(name, func(t *testing.T) {
			listener := must(Listen("127.0.0.1:0", c.id))
			dialer := must(NewDialer(listener.Addr().String(), c.trust))
			_, err := dialer.Dial(t.Context(), nil)
			wantError(t, err, c.want)
			_, _ = dialer.Close(), listener.Close()
		})
	}
}

func TestBadSettingsAreRefusedBeforeDialing(t *testing.T) {
	caFile, certFile, keyFile := issue(t, "127.0.0.1", time.Hour)
	for want, trust := range map[string]Trust{
		"not 64 hex digits":    {Fingerprint: "abcd"},
		"not both":             {Fingerprint: strings.Repeat("a", 64), CAFile: caFile},
		"holds no certificate": {CAFile: keyFile},
		"reading --ca":         {CAFile: caFile + ".missing"},
	} {
		_, err := NewDialer("127.0.0.1:4433", trust)
		wantError(t, err, want)
	}
	_, err := NewDialer("127.0.0.1", Trust{})
	wantError(t, err, "must be host:port")
	_, err = LoadIdentity(keyFile, certFile)
	wantError(t, err, "must be a PEM certificate")
	_, err = LoadIdentity(caFile, keyFile)
	wantError(t, err, "does not match")
}

func TestAClosedPortFailsAtOnce(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not report a closed UDP port")
	}
	e := newEnds(t)
	_ = e.listener.Close()
	_, err := e.dialer.Dial(t.Context(), nil)
	wantError(t, err, "nothing is listening")
}
