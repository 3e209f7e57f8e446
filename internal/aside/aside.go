// Package aside keeps what worlds print away from a command's result and from the
// dashboard. It changes the whole process, and knows nothing of what is printed.
package aside

import (
	"fmt"
	"io"
	"log"
	"os"
)

// maxHeld is how many bytes Hold keeps.
const maxHeld = 64 << 10

// Writer is standard error, or during Hold what stands in for it.
var Writer io.Writer = standardError{}

type standardError struct{}

func (standardError) Write(data []byte) (int, error) { return os.Stderr.Write(data) }

// Divert sends what Go code prints from now on to standard error.
func Divert() {
	os.Stdout = os.Stderr
	if log.Writer() == os.Stderr {
		log.SetOutput(Writer)
	}
}

// Hold keeps back all that is printed until release, which prints the start of it.
// No world may be running when either is called.
func Hold() (release func(), err error) {
	from, to, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	stdout, stderr := os.Stdout, os.Stderr
	os.Stdout, os.Stderr = to, to
	printed := make(chan struct{})
	go func() {
		defer close(printed)
		// A failure here loses only a world's chatter.
		held, _ := io.ReadAll(io.LimitReader(from, maxHeld))
		if more, _ := io.Copy(io.Discard, from); more > 0 {
			held = fmt.Appendf(held, "\n%d more bytes were printed behind the dashboard; use --plain to see all.\n", more)
		}
		_, _ = stderr.Write(held)
		_ = from.Close()
	}()
	return func() {
		os.Stdout, os.Stderr = stdout, stderr
		_ = to.Close()
		<-printed
	}, nil
}
