package quic

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/hex"
	"fmt"
	"os"
	"time"
)

// Identity is a server's certificate and its key.
type Identity struct {
	certificate tls.Certificate
}

// NewIdentity makes a throw-away identity, which clients trust by its fingerprint.
func NewIdentity() (Identity, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return Identity{}, fmt.Errorf("making a key: %w", err)
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "simulate"},
		NotBefore: time.Now().Add(-time.Hour),
		NotAfter:  time.Now().AddDate(1, 0, 0),
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return Identity{}, fmt.Errorf("making a certificate: %w", err)
	}
	return Identity{tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}}, nil
}

// LoadIdentity reads a certificate chain and its key from PEM files.
func LoadIdentity(certFile, keyFile string) (Identity, error) {
	chain, err := readPEM(certFile)
	if err != nil {
		return Identity{}, fmt.Errorf("reading the certificate: %w", err)
	}
	key, err := readPEM(keyFile)
	if err != nil {
		return Identity{}, fmt.Errorf("reading the certificate's key: %w", err)
	}
	certificate, err := tls.X509KeyPair(chain, key)
	if err != nil {
		return Identity{}, fmt.Errorf("%s and %s must be a PEM certificate and its unencrypted key: %w", certFile, keyFile, err)
	}
	return Identity{certificate}, nil
}

// Fingerprint is the SHA-256 of the certificate, as 64 hex digits.
func (id Identity) Fingerprint() string { return fingerprint(id.certificate.Certificate[0]) }

func fingerprint(der []byte) string {
	sum := sha256.Sum256(der)
	return hex.EncodeToString(sum[:])
}

func readPEM(file string) ([]byte, error) {
	text, err := os.ReadFile(file)
	return bytes.TrimPrefix(text, []byte("\ufeff")), err
}
