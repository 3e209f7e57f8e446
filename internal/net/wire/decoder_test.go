package wire_test

import (
	"os/exec"
	"strings"
	"testing"

	"simulate.example/simulate/internal/testkit/testenv"
)

func TestADecoderWrittenFromTheDocumentReadsTheVectors(t *testing.T) {
	output, err := exec.Command(testenv.Need(t, "node"), "testdata/decoder.mjs", "../../../docs/reference/protocol-vectors.json").CombinedOutput()
	if err != nil || !strings.Contains(string(output), "agree") {
		t.Fatalf("%v\n%s", err, output)
	}
}
