package quic

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
)

// Trust says which server a dialer accepts. With neither field, the system's
// roots decide. There is no way to skip verification.
type Trust struct {
	// Fingerprint pins one certificate. Letter case, colons and a leading
	// "sha256:" are ignored.
	Fingerprint string
	// CAFile is a PEM file of the authorities to trust, in place of the system's.
	CAFile string
}

// Check says what is wrong with the fingerprint or the file, if anything.
func (t Trust) Check() error {
	_, err := t.config("")
	return err
}

func (t Trust) config(host string) (*tls.Config, error) {
	config := &tls.Config{ServerName: host, NextProtos: []string{Protocol}, MinVersion: tls.VersionTLS13}
	switch {
	case t.Fingerprint != "" && t.CAFile != "":
		return nil, errors.New("give --fingerprint or --ca, not both")
	case t.Fingerprint != "":
		pin, err := parseFingerprint(t.Fingerprint)
		if err != nil {
			return nil, err
		}
		config.InsecureSkipVerify = true // the pin is checked in place of the chain
		config.VerifyConnection = func(state tls.ConnectionState) error {
			if got := fingerprint(state.PeerCertificates[0].Raw); got != pin {
				return &wrongPinError{got: got, want: pin}
			}
			return nil
		}
	case t.CAFile != "":
		text, err := readPEM(t.CAFile)
		if err != nil {
			return nil, fmt.Errorf("reading --ca: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("%s holds no certificate; --ca takes a PEM file, with a BEGIN CERTIFICATE line", t.CAFile)
		}
	}
	return config, nil
}

func parseFingerprint(text string) (string, error) {
	digits := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "sha256:")
	digits = strings.ReplaceAll(digits, ":", "")
	if sum, err := hex.DecodeString(digits); err != nil || len(sum) != sha256.Size {
		return "", fmt.Errorf("the fingerprint %.80q is not 64 hex digits; copy the one that `simulate serve` prints", text)
	}
	return digits, nil
}

type wrongPinError struct{ got, want string }

func (e *wrongPinError) Error() string {
	return fmt.Sprintf("the server's certificate has the fingerprint %s, not %s; "+
		"a throw-away certificate changes each time its server starts, so copy the one that it last printed", e.got, e.want)
}

// distrust returns the reason why a handshake refused the server's certificate,
// or nil if it failed for another.
func distrust(err error) error {
	if wrongPin, ok := errors.AsType[*wrongPinError](err); ok {
		return wrongPin
	}
	if unverified, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("the server's certificate is not trusted (%w); "+
			"pass the --fingerprint that the server prints, or its authority's certificate as --ca", unverified.Err)
	}
	return nil
}
