package kube

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/extern/bundle"
	"simulate.example/simulate/scenarios"
)

// ShardCommand is what each pod runs, with the folder of its parcel.
const ShardCommand = "kube-shard"

// The keys of the ConfigMap.
const orderKey, filesKey, authorityKey = "order.json", "files.zip", "ca.pem"

// bundlesName is the entry of the archive that holds the bundles, and is not unpacked.
const bundlesName = ".simulate-bundles.json"

const (
	// An order with bundles has its own number, so that an image that would look for their sources refuses it.
	orderFormat, bundledFormat = 1, 2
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
	// Dir is the scenario's folder among the parcel's files, and Data its world's. Links are those of workspace packages.
	Dir   string            `json:"dir,omitempty"`
	Data  string            `json:"data,omitempty"`
	Links map[string]string `json:"links,omitempty"`
	// Checked is the world as it was where the Job was made.
	Checked Checked `json:"checked,omitzero"`
}

// Parcel is all that a pod is sent.
type Parcel struct {
	Order Order
	// Sent and LeftOut name the files that the world needs. Those left out did not fit, or may be secret.
	Sent, LeftOut    []string
	files, authority []byte
}

// Pack completes an order with a scenario, its world as it was loaded, and any further files and folders.
func Pack(order Order, scenario *scenarios.Scenario, world game.Source, include []string) (Parcel, error) {
	order.Format, order.Scenario, order.Overrides = orderFormat, scenario.File, scenario.Overrides()
	order.Checked = Checked{Build: world.Build, Runtime: world.Runtime}
	list, err := listFiles(scenario, world.Files, include)
	if err != nil {
		return Parcel{}, err
	}
	// A built-in scenario's paths start from the working directory, so a pod moves there.
	if order.Dir = list.name(list.dir); list.scenario != "" {
		order.Scenario = list.name(list.scenario)
	}
	if list.data != "" {
		order.Data = list.name(list.data)
	}
	order.Links = map[string]string{}
	for link, folder := range list.links {
		order.Links[list.name(link)] = list.name(folder)
	}
	parcel := Parcel{Order: order}
	if order.CAFile != "" {
		if parcel.authority, err = os.ReadFile(order.CAFile); err != nil {
			return Parcel{}, fmt.Errorf("--ca: %w", err)
		}
		if bytes.Contains(parcel.authority, privateKey) {
			return Parcel{}, fmt.Errorf("--ca: %s holds a private key, which would be put in a ConfigMap; give the certificates alone", order.CAFile)
		}
	}
	return parcel, parcel.archive(list)
}

var privateKey = []byte("PRIVATE KEY-----")

func (p *Parcel) archive(list *fileList) error {
	packed := &cappedBuffer{room: maxParcel - len(p.authority)}
	archive := zip.NewWriter(packed)
	room, err := packed.room, error(nil)
	add := func(name string, write func(*zip.Writer, string) error) error {
		// A trial finds its size, since an entry cannot be taken back.
		alone := &cappedBuffer{room: room}
		trial := zip.NewWriter(alone)
		if err := cmp.Or(write(trial, name), trial.Close()); err != nil {
			return err
		}
		room -= len(alone.data)
		return write(archive, name)
	}
	if len(list.bundles) > 0 {
		if err = add(bundlesName, bundlesOf(list.bundles)); err != nil {
			return fmt.Errorf("cannot send the bundled code: %w", err)
		}
		p.Order.Format, p.Order.Checked.Packages = bundledFormat, hashOf(list.bundles)
	}
	slices.Sort(list.files)
	for _, path := range slices.Compact(list.files) {
		if err := add(list.name(path), fileAt(path)); err != nil {
			return fmt.Errorf("cannot send %s: %w", path, err)
		}
	}
	slices.SortFunc(list.wanted, func(a, b string) int { return cmp.Or(cmp.Compare(sizeOf(a), sizeOf(b)), cmp.Compare(a, b)) })
	for _, path := range slices.Compact(list.wanted) {
		if slices.Contains(list.files, path) {
			continue
		}
		name := list.name(path)
		if holdsKey(path) || list.hiddenInData(path) {
			p.LeftOut = append(p.LeftOut, name)
		} else if err := add(name, fileAt(path)); errors.Is(err, errTooLarge) {
			p.LeftOut = append(p.LeftOut, name)
		} else if err != nil {
			return fmt.Errorf("cannot send %s: %w", path, err)
		} else {
			p.Sent = append(p.Sent, name)
		}
	}
	err = archive.Close()
	p.files = packed.data
	return err
}

func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// holdsKey keeps a private key that a world reads out of the ConfigMap, unless --include names it.
func holdsKey(path string) bool {
	if sizeOf(path) > maxParcel {
		return false
	}
	text, _ := os.ReadFile(path) // sending it says why it cannot be read
	return bytes.Contains(text, privateKey)
}

func bundlesOf(bundles []*bundle.Bundle) func(*zip.Writer, string) error {
	return func(archive *zip.Writer, name string) error {
		var shipped []bundle.Shipped
		for _, b := range bundles {
			shipped = append(shipped, b.Ship())
		}
		entry, err := archive.Create(name)
		if err != nil {
			return err
		}
		return json.NewEncoder(entry).Encode(shipped)
	}
}

func fileAt(path string) func(*zip.Writer, string) error {
	return func(archive *zip.Writer, name string) error {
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
}

var errTooLarge = fmt.Errorf("the pods' files come to more than %d KiB compressed, the most that fits a ConfigMap; put large data in the image", maxParcel>>10)

type cappedBuffer struct {
	data []byte
	room int
}

func (b *cappedBuffer) Write(data []byte) (int, error) {
	if len(b.data)+len(data) > b.room {
		return 0, errTooLarge
	}
	b.data = append(b.data, data...)
	return len(data), nil
}
