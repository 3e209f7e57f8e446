package kube

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"simulate.example/simulate/scenarios"
)

// ShardCommand is what each pod runs, with the folder of its parcel.
const ShardCommand = "kube-shard"

// The keys of the ConfigMap.
const orderKey, filesKey, authorityKey = "order.json", "files.zip", "ca.pem"

const (
	orderFormat = 1
	// maxParcel leaves room for the order in a ConfigMap's 1 MiB.
	maxParcel = 900 << 10
)

// Order tells a shard what to run.
type Order struct {
	Format int `json:"format"`
	// Scenario is a built-in's name, or a path among the parcel's files.
	Scenario    string   `json:"scenario"`
	Overrides   []string `json:"overrides,omitempty"`
	Server      string   `json:"server"`
	Fingerprint string   `json:"fingerprint,omitempty"`
	// CAFile is a file on this machine. Its contents travel, and not its name.
	CAFile string `json:"-"`
	Shards int    `json:"shards"`
	// Wait is how long a pod may take to start, and a shard waits for the others.
	Wait time.Duration `json:"wait_ns"`
	// Start is when shards begin to measure a server that cannot count their bots.
	Start time.Time `json:"start,omitzero"`
}

// Parcel is all that a pod is sent.
type Parcel struct {
	Order            Order
	files, authority []byte
}

// Pack completes an order with a scenario, the sources of its world, and any further files and folders.
func Pack(order Order, scenario *scenarios.Scenario, include []string) (Parcel, error) {
	order.Format, order.Scenario, order.Overrides = orderFormat, scenario.File, scenario.Overrides()
	list, err := listFiles(scenario, include)
	if err != nil {
		return Parcel{}, err
	}
	parcel := Parcel{Order: order}
	if list.scenario != "" {
		parcel.Order.Scenario = list.name(list.scenario)
	}
	if order.CAFile != "" {
		if parcel.authority, err = os.ReadFile(order.CAFile); err != nil {
			return Parcel{}, fmt.Errorf("--ca: %w", err)
		}
		if bytes.Contains(parcel.authority, []byte("PRIVATE KEY-----")) {
			return Parcel{}, fmt.Errorf("--ca: %s holds a private key, which would be put in a ConfigMap; give the certificates alone", order.CAFile)
		}
	}
	packed := &cappedBuffer{room: maxParcel - len(parcel.authority)}
	archive := zip.NewWriter(packed)
	slices.Sort(list.files)
	for _, path := range slices.Compact(list.files) {
		if err := addFile(archive, list.name(path), path); err != nil {
			return Parcel{}, fmt.Errorf("cannot send %s: %w", path, err)
		}
	}
	err = archive.Close()
	parcel.files = packed.data
	return parcel, err
}

func addFile(archive *zip.Writer, name, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read
	info, err := file.Stat()
	if err != nil {
		return err
	}
	header := &zip.FileHeader{Name: name, Method: zip.Deflate}
	header.SetMode(info.Mode())
	entry, err := archive.CreateHeader(header)
	if err == nil {
		_, err = io.Copy(entry, file)
	}
	return err
}

type cappedBuffer struct {
	data []byte
	room int
}

func (b *cappedBuffer) Write(data []byte) (int, error) {
	if len(b.data)+len(data) > b.room {
		return 0, fmt.Errorf("the pods' files come to more than %d KiB compressed, the most that fits a ConfigMap; put large data in the image", maxParcel>>10)
	}
	b.data = append(b.data, data...)
	return len(data), nil
}

// Unpack reads the parcel that is mounted at a folder, and lays its files over the working directory.
func Unpack(mount string) (order Order, err error) {
	data, err := os.ReadFile(filepath.Join(mount, orderKey))
	if err != nil {
		return order, err
	}
	if err := json.Unmarshal(data, &order); err != nil || order.Format != orderFormat {
		return order, errors.New("the image has another version of simulate than the one that made the Job; build it again")
	}
	if _, err := os.Stat(filepath.Join(mount, authorityKey)); err == nil {
		order.CAFile = filepath.Join(mount, authorityKey)
	}
	archive, err := zip.OpenReader(filepath.Join(mount, filesKey))
	if err != nil {
		return order, err
	}
	defer archive.Close() //nolint:errcheck // only read
	here, err := os.OpenRoot(".")
	if err != nil {
		return order, err
	}
	defer here.Close() //nolint:errcheck // each file is closed as it is written
	for _, file := range archive.File {
		if data, err = fs.ReadFile(archive, file.Name); err != nil {
			return order, err
		}
		_ = here.Remove(file.Name) // the image's own copy may be read-only
		if err := errors.Join(here.MkdirAll(filepath.Dir(file.Name), 0o777), here.WriteFile(file.Name, data, file.Mode().Perm()|0o600)); err != nil {
			return order, fmt.Errorf("%w; the image's working directory must be writable", err)
		}
	}
	return order, nil
}
