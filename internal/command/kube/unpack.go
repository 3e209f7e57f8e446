package kube

import (
	"archive/zip"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/extern/bundle"
)

// Checked identifies a world's code, so that a pod can tell whether it runs the same.
type Checked struct {
	Build   string `json:"build,omitempty"`
	Runtime string `json:"runtime,omitempty"`
	// Packages covers the bundles and the npm packages that they import, whatever Node runs them.
	Packages string `json:"packages,omitempty"`
}

func hashOf(bundles []*bundle.Bundle) (hash string) {
	for _, b := range bundles {
		hash += b.Hash()
	}
	return hash
}

// Unpacked is a parcel that a pod has opened.
type Unpacked struct {
	Order
	bundles []*bundle.Bundle
}

// Differences says how the world that a pod loaded is not the one that was checked.
func (u *Unpacked) Differences(world game.Source) (notes []string) {
	checked, samePackages := u.Checked, u.Checked.Packages == hashOf(u.bundles)
	if !samePackages {
		notes = append(notes, "The pods ran another build than the one that was checked: their npm packages differ. Install the image's from the same lock file.")
	}
	switch {
	case checked.Build == "" || checked.Build == world.Build:
	case checked.Runtime != world.Runtime:
		notes = append(notes, fmt.Sprintf("The pods ran another build than the one that was checked: their runtime is %s, and not %s.", world.Runtime, checked.Runtime))
	case samePackages:
		notes = append(notes, fmt.Sprintf("The pods ran another build (%s) than the one that was checked (%s): the program or a file in the image differs.", world.Build, checked.Build))
	}
	return notes
}

// Unpack reads the parcel that is mounted at a folder, and lays its files over the working directory.
func Unpack(mount string) (*Unpacked, error) {
	data, err := os.ReadFile(filepath.Join(mount, orderKey))
	if err != nil {
		return nil, err
	}
	u := &Unpacked{}
	if err := json.Unmarshal(data, &u.Order); err != nil || u.Format != orderFormat && u.Format != bundledFormat {
		return nil, errors.New("the image has another version of simulate than the one that made the Job; build it again")
	}
	if _, err := os.Stat(filepath.Join(mount, authorityKey)); err == nil {
		u.CAFile = filepath.Join(mount, authorityKey)
	}
	archive, err := zip.OpenReader(filepath.Join(mount, filesKey))
	if err != nil {
		return nil, err
	}
	defer archive.Close() //nolint:errcheck // only read
	if err := u.layOut(&archive.Reader); err != nil {
		return nil, fmt.Errorf("%w; the image's working directory must be writable", err)
	}
	if err := u.adoptBundles(archive); err != nil || isFile(u.Scenario) {
		return u, err
	}
	return u, os.Chdir(cmp.Or(u.Dir, "."))
}

func (u *Unpacked) layOut(archive *zip.Reader) error {
	here, err := os.OpenRoot(".")
	if err != nil {
		return err
	}
	defer here.Close() //nolint:errcheck // each file is closed as it is written
	for _, file := range archive.File {
		if file.Name == bundlesName {
			continue
		}
		data, err := fs.ReadFile(archive, file.Name)
		if err != nil {
			return err
		}
		_ = here.Remove(file.Name) // the image's own copy may be read-only
		if err := errors.Join(here.MkdirAll(filepath.Dir(file.Name), 0o777), here.WriteFile(file.Name, data, file.Mode().Perm()|0o600)); err != nil {
			return err
		}
	}
	for link, folder := range u.Links {
		target, _ := filepath.Rel(filepath.Dir(link), folder) // both start from here
		if err := cmp.Or(here.MkdirAll(filepath.Dir(link), 0o777), here.Symlink(target, link)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return errors.Join(here.MkdirAll(cmp.Or(u.Dir, "."), 0o777), here.MkdirAll(cmp.Or(u.Data, "."), 0o777))
}

func (u *Unpacked) adoptBundles(archive fs.FS) error {
	if u.Format != bundledFormat {
		return nil
	}
	var shipped []bundle.Shipped
	data, readErr := fs.ReadFile(archive, bundlesName)
	dir, err := filepath.Abs(u.Dir)
	if err := cmp.Or(readErr, err, json.Unmarshal(data, &shipped)); err != nil {
		return err
	}
	for _, s := range shipped {
		b, err := s.Adopt(dir)
		if err != nil {
			return fmt.Errorf("in the image, %w; npm packages are not sent, so install them in its working directory, or send a small one with --include", err)
		}
		u.bundles = append(u.bundles, b)
	}
	return nil
}
