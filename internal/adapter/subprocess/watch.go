package subprocess

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/disk"
)

// watch notices a change to some files. It reads them again only when the file
// system says that one of them, or a folder that a wildcard reaches, was written.
type watch struct {
	dir   string
	globs []string
	// leftOut holds the globs of files that are not watched, although globs match them.
	leftOut []string
	digests Files
	// stamps has each watched path as it was just before it was last read: nil if it was not there.
	stamps map[string]fs.FileInfo
	// exempted holds the files that are checked as they are loaded.
	exempted map[string]bool
	// inUse is true once code may have read the files. One that is written after that
	// counts as changed even if its content is as before, since an edit may have been
	// read and then undone.
	inUse bool
}

func newWatch(dir string, globs []string) *watch {
	return &watch{dir: dir, globs: globs, digests: Files{}, stamps: map[string]fs.FileInfo{}, exempted: map[string]bool{}}
}

// read hashes all that the globs match.
func (w *watch) read() error {
	for _, glob := range w.globs {
		if err := w.hashMatches(glob); err != nil {
			return err
		}
	}
	return nil
}

func (w *watch) stamp(name string) {
	if _, stamped := w.stamps[name]; !stamped {
		w.stamps[name], _ = os.Stat(disk.Resolve(w.dir, name)) // nil stands for any failure
	}
}

// stampFolders watches the folders from base down to a file's, for new files.
func (w *watch) stampFolders(base, name string) {
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		w.stamp(path.Join(base, folder))
	}
}

// add watches one more file. It has no stamp yet, so the next check reads it.
func (w *watch) add(name string, digest evidence.ID) {
	w.digests[name], w.stamps[name] = digest, nil
}

func (w *watch) exempt(name string) {
	w.exempted[name] = true
	delete(w.stamps, name)
}

func (w *watch) written() bool {
	for name, was := range w.stamps {
		now, _ := os.Stat(disk.Resolve(w.dir, name)) // nil stands for any failure
		if !disk.IsUntouched(was, now) {
			return true
		}
	}
	return false
}

// changedFile names a file that was changed, removed or added, or returns "".
func (w *watch) changedFile() string {
	if !w.written() {
		return ""
	}
	now := newWatch(w.dir, w.globs)
	now.leftOut = w.leftOut
	_ = now.read() // a file that is gone or unreadable differs below
	for _, name := range slices.Sorted(maps.Keys(w.digests)) {
		if _, matched := now.digests[name]; !matched {
			now.stamp(name)
			now.digests[name] = digestOf(disk.Resolve(w.dir, name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(now.digests)) {
		was, watched := w.digests[name]
		switch {
		case w.exempted[name], !watched && isEditorsFile(name):
			delete(now.stamps, name)
		case was != now.digests[name]:
			return name
		case w.inUse && !disk.IsUntouched(w.stamps[name], now.stamps[name]) && !writes.has(realPath(w.dir), name):
			return name
		}
	}
	w.stamps = now.stamps
	return ""
}

// isEditorsFile reports whether a name is like those that editors give their swap and backup files.
func isEditorsFile(name string) bool {
	base := path.Base(name)
	return strings.HasPrefix(base, ".") || strings.HasPrefix(base, "#") || strings.HasSuffix(base, "~")
}

// hashedFile is a file's digest, with the file as it was just before it was read.
type hashedFile struct {
	info   fs.FileInfo
	digest evidence.ID
}

// largeFiles holds a hashedFile by path, so that an index that many functions and
// generations have read is hashed once.
var largeFiles sync.Map

// digestOf is zero for a file that cannot be read.
func digestOf(file string) evidence.ID {
	const large = 1 << 20
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() {
		return evidence.ID{}
	}
	stored, _ := largeFiles.Load(file)
	if hashed, ok := stored.(hashedFile); ok && disk.IsUntouched(hashed.info, info) {
		return hashed.digest
	}
	digest, err := hashFile(file)
	if err != nil {
		return evidence.ID{}
	}
	if info.Size() >= large {
		largeFiles.Store(file, hashedFile{info, digest})
	}
	return digest
}

// realPath resolves the links in a folder's path, as the processes that run in it do.
func realPath(dir string) string {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return dir
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		return absolute
	}
	return resolved
}

// relativePath returns a file's path from the project folder, with slashes, or ""
// if it has none, as on another drive.
func relativePath(dir, file string) string {
	if inside, err := filepath.Rel(dir, file); err == nil && filepath.IsLocal(inside) {
		return filepath.ToSlash(inside)
	}
	relative, _ := filepath.Rel(realPath(dir), file)
	return filepath.ToSlash(relative)
}

// isUsersFile leaves out installed packages, and temporary files that are not beside the project.
func isUsersFile(dir, file string) bool {
	relative := relativePath(dir, file)
	if relative == "" || isGenerated(relative) {
		return false
	}
	top := temporaryFolder(filepath.Join(realPath(filepath.Dir(file)), filepath.Base(file)))
	return filepath.IsLocal(relative) || top == "" || top == temporaryFolder(realPath(dir))
}

// temporaryFolder returns the entry of the system's temporary folder that holds a file, or "".
func temporaryFolder(file string) string {
	inside, err := filepath.Rel(realPath(os.TempDir()), file)
	if err != nil || !filepath.IsLocal(inside) {
		return ""
	}
	top, _, _ := strings.Cut(filepath.ToSlash(inside), "/")
	return top
}
