package cli

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"go.yaml.in/yaml/v4"

	"simulate.example/simulate/internal/command/kube"
	"simulate.example/simulate/report"
)

// pod is the script command `pod MANIFEST`. It runs the one pod of a printed manifest, with the current
// folder as the image's working directory. The last report in its log becomes the standard output, as text.
func pod(ts *testscript.TestScript, fails bool, args []string) {
	var configMap struct {
		Data       map[string]string
		BinaryData map[string]string `yaml:"binaryData"`
	}
	ts.Check(yaml.NewDecoder(strings.NewReader(ts.ReadFile(args[0]))).Decode(&configMap))
	mount, err := os.MkdirTemp(ts.Getenv("WORK"), "mount")
	ts.Check(err)
	for key, text := range configMap.BinaryData {
		configMap.Data[key] = string(fromBase64(ts, text))
	}
	for key, text := range configMap.Data {
		ts.Check(os.WriteFile(filepath.Join(mount, key), []byte(text), 0o600))
	}
	ts.Setenv("JOB_COMPLETION_INDEX", "0")
	if err := ts.Exec("simulate", kube.ShardCommand, mount); (err != nil) != fails {
		ts.Fatalf("the pod ended with %v", err)
	} else if fails {
		return
	}
	var packed []byte
	for line := range strings.Lines(ts.ReadFile("stdout")) {
		if words := strings.Fields(line); strings.HasPrefix(words[2], "1/") {
			packed = fromBase64(ts, words[3])
		} else {
			packed = append(packed, fromBase64(ts, words[3])...)
		}
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(packed))
	ts.Check(err)
	rep, err := report.Read(unzipped)
	ts.Check(err)
	ts.Check(rep.WriteText(ts.Stdout()))
}

func fromBase64(ts *testscript.TestScript, text string) []byte {
	data, err := base64.StdEncoding.DecodeString(text)
	ts.Check(err)
	return data
}
