package subprocess

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/assay-eval/assay/evidence"
)

// Written takes the place of the digest of a file that the code was seen to write.
// Such a file is the application's state, and does not count.
var Written = evidence.Hash("written by the code", "")

// openedFile is a shim's report of a file or a folder that the code is about to use.
type openedFile struct {
	// Path is absolute.
	Path string `json:"path"`
	Use  string `json:"use"`
	// Stamp is the size and time of a file that is read, or "" if it is not there.
	Stamp string `json:"stamp"`
}

// The uses of a file.
const (
	useRead  = "read"
	useList  = "list"
	useWrite = "write"
)

// reportGrace is how long another process's report of a write may take to be read.
const reportGrace = 200 * time.Millisecond

// writes holds what any function has written, since one may read what another writes,
// as an application reads the files of its setup.
var writes writeLog

// writeLog is a set of absolute paths. It is safe for concurrent use.
type writeLog struct {
	// entries holds files and folders that were written, made or removed, and parents
	// the folders that hold them.
	entries, parents sync.Map
	// count rises with each new entry.
	count atomic.Int64
}

func (l *writeLog) add(file string) {
	if !isIncidental(filepath.Base(file)) {
		l.parents.Store(filepath.Dir(file), true)
	}
	if _, known := l.entries.LoadOrStore(file, true); !known {
		l.count.Add(1)
	}
}

// has reports whether the code wrote a path of [Files], or made a folder above it.
func (l *writeLog) has(dir, name string) bool {
	file := filepath.Join(dir, filepath.FromSlash(name))
	if _, holdsWritten := l.parents.Load(file); holdsWritten && isListing(name) {
		return true
	}
	for ; file != filepath.Dir(file); file = filepath.Dir(file) {
		if _, written := l.entries.Load(file); written {
			return true
		}
	}
	return false
}

// opened collects the files that a function has read and the folders that it has listed.
type opened struct {
	// dir is the project folder, with no link in its path.
	dir string
	// roots are the folders in which files are the user's.
	roots []string

	mu sync.Mutex
	// leftOut holds globs of files that do not count.
	leftOut []string
	// stamps holds what has been opened since the last check, as it was then.
	stamps map[string]string
}

// newOpened follows the project folder, the repository that holds it, and the folder of ownPath.
func newOpened(dir, ownPath string, leftOut []string) *opened {
	o := &opened{dir: realPath(dir), leftOut: leftOut, stamps: map[string]string{}}
	o.roots = []string{o.dir}
	if ownPath != "" {
		o.roots = append(o.roots, realPath(filepath.Dir(ownPath)))
	}
	home, _ := os.UserHomeDir() // with none, no repository is left out
	for folder := o.dir; folder != home && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, ".git")); err == nil {
			o.roots = append(o.roots, folder)
			break
		}
	}
	return o
}

// note takes a shim's report.
func (o *opened) note(report openedFile) {
	file := filepath.Clean(report.Path)
	if !o.isInRoot(file) {
		// The path may lead here through a link.
		file = filepath.Join(realPath(filepath.Dir(file)), filepath.Base(file))
		if !o.isInRoot(file) {
			return
		}
	}
	if report.Use == useWrite {
		writes.add(file)
		return
	}
	name, stamp := relativePath(o.dir, file), report.Stamp
	if report.Use == useList {
		name, stamp = name+"/", listingDigest(file).String()
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.counts(name) {
		return
	}
	if earlier, seen := o.stamps[name]; seen && earlier != stamp {
		stamp = "changed between two reads"
	}
	o.stamps[name] = stamp
}

// isInRoot leaves out temporary files, such as those of workspaces, unless the project is among them.
func (o *opened) isInRoot(file string) bool {
	return slices.ContainsFunc(o.roots, func(root string) bool {
		inside, err := filepath.Rel(root, file)
		return err == nil && filepath.IsLocal(inside) && temporaryFolder(file) == temporaryFolder(root)
	})
}

// passing matches the files that hold keys, and the files and folders of caches and logs.
var passing = regexp.MustCompile(`(?i)(^|/)\.env(\.[^/]*)?$|(^|[/._-])caches?(/|\.\w+$|$)|\.log$`)

// counts needs o.mu.
func (o *opened) counts(name string) bool {
	if isGenerated(name) || passing.MatchString(name) {
		return false
	}
	return !matchesAny(o.leftOut, name)
}

// take returns what has been opened since it was last called.
func (o *opened) take() map[string]string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.stamps) == 0 {
		return nil
	}
	taken := o.stamps
	o.stamps = map[string]string{}
	return taken
}

// digest returns the digest of what was opened, and reports whether it is still as it was then.
func (o *opened) digest(name, stamp string) (_ evidence.ID, unchanged bool) {
	digest := digestAt(o.dir, name)
	if isListing(name) {
		return digest, digest.String() == stamp
	}
	now := ""
	if info, err := os.Stat(filepath.Join(o.dir, filepath.FromSlash(name))); err == nil {
		now = fmt.Sprintf("%d:%d", info.Size(), info.ModTime().UnixNano())
	}
	return digest, now == stamp
}

// matchesAny reports whether a path matches a glob, or lies in a folder that does.
func matchesAny(globs []string, name string) bool {
	name = path.Clean(name)
	return slices.ContainsFunc(globs, func(glob string) bool {
		return glob == name || doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob+"/**", name)
	})
}

// isListing reports whether a path of [Files] stands for the names in a folder.
func isListing(name string) bool { return strings.HasSuffix(name, "/") }

// isIncidental reports whether an entry of a folder may come and go with no edit of the user's.
func isIncidental(name string) bool {
	return isEditorsFile(name) || isGenerated(name) || passing.MatchString(name)
}

// listingDigest covers the names in a folder. It is zero for one that cannot be read.
func listingDigest(folder string) evidence.ID {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return evidence.ID{}
	}
	names := []string{}
	for _, entry := range entries {
		// assay makes a folder named data for its own files.
		if !isIncidental(entry.Name()) && entry.Name() != "data" {
			names = append(names, entry.Name())
		}
	}
	return evidence.Hash("folder", names)
}

// digestAt returns the present digest of a path of [Files].
func digestAt(dir, name string) evidence.ID {
	file := filepath.Join(dir, filepath.FromSlash(name))
	if isListing(name) {
		return listingDigest(file)
	}
	return digestOf(file)
}

// LeaveOut has the files that some globs match not count, although the code reads
// them. The globs are relative to the project folder.
func (all Codes) LeaveOut(globs ...string) {
	for _, c := range all {
		if c.opened == nil {
			continue
		}
		c.opened.mu.Lock()
		for _, glob := range globs {
			if filepath.IsAbs(glob) {
				glob = relativePath(c.dir, glob)
			}
			c.opened.leftOut = append(c.opened.leftOut, path.Clean(filepath.ToSlash(glob)))
		}
		c.opened.mu.Unlock()
	}
}

// ReadsState has a file that changes while the code reads it taken for state, and not
// for an edit. That suits an observer, and code whose results are never reused.
func (all Codes) ReadsState() {
	for _, c := range all {
		c.mu.Lock()
		c.readsState = true
		c.mu.Unlock()
	}
}

// settleOpened enters what the code has opened since the last check. It needs c.mu.
func (c *Code) settleOpened() {
	if c.opened == nil {
		return
	}
	for name, stamp := range c.opened.take() {
		_, declared := c.declared[name]
		expected, known := c.loaded[name]
		if declared || c.watch.exempted[name] || expected == Written || writes.has(c.opened.dir, name) {
			continue
		}
		digest, unchanged := c.opened.digest(name, stamp)
		switch {
		case unchanged && !known:
			c.loaded[name], c.unsaved[name] = digest, digest
		case unchanged && digest == expected:
		case c.readsState:
			c.loaded[name], c.unsaved[name] = Written, Written
		case c.changed.Load() == nil && !c.awaitWrite(name):
			c.changed.CompareAndSwap(nil, &name)
		}
	}
	count := writes.count.Load()
	if count == c.writesSeen {
		return
	}
	c.writesSeen = count
	for name, digest := range c.loaded {
		if digest != Written && !c.watch.exempted[name] && writes.has(c.opened.dir, name) {
			c.loaded[name], c.unsaved[name] = Written, Written
		}
	}
}

// awaitWrite reports whether a change turns out to be the code's own. A process reports
// a write before it makes it, but the report may not have been read yet.
func (c *Code) awaitWrite(name string) bool {
	time.Sleep(reportGrace)
	return writes.has(c.opened.dir, name)
}
