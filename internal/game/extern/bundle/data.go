package bundle

import (
	"path/filepath"
	"slices"
	"strings"
)

// Data picks the project's own files from those that Node was seen to read, and sorts them. The
// system's files are left out, and so are hidden ones such as .env, which differ between machines.
func (b *Bundle) Data(read []string) (files []string) {
	for _, file := range read {
		if real, err := filepath.EvalSymlinks(file); err == nil && isInstalled(file) {
			file = real // that of a workspace package
		}
		if isFile(file) && !isInstalled(file) && b.inProject(file) {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func (b *Bundle) inProject(file string) bool {
	for dir := range ancestors(b.dir) {
		if relative, err := filepath.Rel(dir, file); err == nil && filepath.IsLocal(relative) {
			return dir != filepath.Dir(dir) && !strings.Contains("/"+filepath.ToSlash(relative), "/.")
		}
	}
	return false
}

// WorkspaceLink returns the link in node_modules by which Node finds the
// package that holds one of the project's files, and that package's folder.
func (b *Bundle) WorkspaceLink(file string) (link, folder string) {
	folder = filepath.Dir(findUp(filepath.Dir(file), "package.json"))
	if name := readManifest(folder).Name; name != "" && filepath.IsAbs(folder) {
		link = findUp(b.dir, filepath.Join("node_modules", name))
	}
	if real, err := filepath.EvalSymlinks(link); link == "" || err != nil || real != folder {
		return "", ""
	}
	return link, folder
}
