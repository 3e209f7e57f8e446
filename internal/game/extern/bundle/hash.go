package bundle

import (
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Hash identifies the code and the packages under it, wherever the project lies. Beside those
// that the code imports, it covers some files that Node was seen to read: the project's data, and whole packages.
func (b *Bundle) Hash(loaded ...string) string {
	sums := map[string]string{}
	for _, file := range slices.AppendSeq(slices.Clone(loaded), maps.Values(b.Packages)) {
		if real, err := filepath.EvalSymlinks(file); err == nil && isInstalled(real) {
			sumWithDependencies(sums, packageOf(real))
		}
	}
	for _, file := range b.Data(loaded) {
		sums[file] = portable(b.dir, file) + sumPackage(file)
	}
	hash := sha256.Sum256(fmt.Append(nil, b.Code, slices.Compact(slices.Sorted(maps.Values(sums)))))
	return fmt.Sprintf("%x", hash[:8])
}

func sumWithDependencies(sums map[string]string, dir string) {
	dir, err := filepath.EvalSymlinks(dir) // pnpm keeps a package's dependencies beside its real folder
	if err != nil || sums[dir] != "" {
		return
	}
	sums[dir] = sumPackage(dir)
	manifest := readManifest(dir)
	for _, names := range []map[string]string{manifest.Dependencies, manifest.OptionalDependencies, manifest.PeerDependencies} {
		for name := range names {
			if installed := findUp(dir, filepath.Join("node_modules", name)); installed != "" {
				sumWithDependencies(sums, installed)
			}
		}
	}
}

var (
	// neverRun are the types, source maps and documents that come with a package.
	neverRun   = regexp.MustCompile(`\.(d\.[cm]?ts|[cm]?[jt]s\.map|md)$`)
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

// sumPackage covers one file, or all of a package's, since it may read WebAssembly or data unseen.
// Some hold hundreds of megabytes, so each file gets a checksum that is as fast as reading.
func sumPackage(dir string) string {
	sum, buffer := sha256.New(), make([]byte, 128<<10)
	// What cannot be read is left out: Node reports it, if it is needed.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && path != dir && (entry.Name() == "node_modules" || entry.Name() == ".git"):
			return fs.SkipDir
		case path == dir && !entry.IsDir(), entry.Type().IsRegular() && !neverRun.MatchString(entry.Name()):
			if file, err := os.Open(path); err == nil {
				checksum := crc32.New(castagnoli)
				size, _ := io.CopyBuffer(checksum, struct{ io.Reader }{file}, buffer) // a bare file would bring its own buffer
				_ = file.Close()
				fmt.Fprintln(sum, portable(dir, path), size, checksum.Sum32())
			}
		}
		return nil
	})
	return string(sum.Sum(nil))
}

// packageOf returns the folder of the package that holds an installed file.
func packageOf(file string) string {
	file = filepath.ToSlash(file)
	start := strings.LastIndex(file, modulesFolder) + len(modulesFolder)
	return filepath.FromSlash(file[:start] + packageName(file[start:]))
}
