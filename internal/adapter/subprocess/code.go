package subprocess

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/assay-eval/assay/evidence"
)

// Files holds the digests of files by their paths from the project folder, with
// slashes. The zero digest stands for a file that is not there. A path that ends in a
// slash stands for the names in a folder.
type Files = map[string]evidence.ID

// Code follows the files behind a function or a service while it is in use, so
// that what changed code gives is never kept as the earlier code's. It is safe for
// concurrent use.
//
// Modules are checked as a process loads them, since it then keeps what it loaded.
// A file that a function opens is checked after the call that opened it. Sources may
// be read unseen at any time, and are checked after each call.
type Code struct {
	// Function is the ID of a Python or JavaScript function. It is zero for other
	// code, of which assay cannot see what it loads.
	Function evidence.ID

	dir  string
	spec Spec
	// own is the file that holds the function or the script, or "".
	own string
	// declared holds the files that the ID covers: own, and the sources.
	declared Files
	// generation is set before the first call.
	generation int

	// opened is nil for code that is not a function.
	opened *opened
	// started is done before the first call.
	started sync.Once

	// changed holds the first file that was seen to change.
	changed atomic.Pointer[string]
	// checks counts those that have begun.
	checks atomic.Int64

	mu    sync.Mutex
	watch *watch
	// loaded holds the other files that the code is known to load, and unsaved those
	// of them that save has yet to be given.
	loaded, unsaved Files
	save            func(Files) (Files, error)
	// readsState is set by [Codes.ReadsState].
	readsState bool
	// writesSeen is the count of writes that loaded has been checked against.
	writesSeen int64
}

// Code returns what follows the revision's sources.
func (r Revision) Code() Codes {
	if r.watch == nil {
		return nil
	}
	return Codes{{dir: r.watch.dir, declared: r.watch.digests, watch: r.watch}}
}

// newCode follows a pool's sources, and the file that holds its code if that has a path.
func newCode(spec Spec, dir string, revision Revision, id evidence.ID, ownPath string, own evidence.ID) *Code {
	c := &Code{dir: dir, spec: spec, declared: Files{}, loaded: Files{}, unsaved: Files{}, watch: revision.watch}
	if c.watch == nil {
		c.watch = newWatch(dir, nil)
	}
	maps.Copy(c.declared, c.watch.digests)
	if spec.Command == nil {
		c.Function, c.opened = id, newOpened(dir, ownPath, spec.LeftOut())
	}
	if ownPath == "" {
		return c
	}
	c.own = relativePath(dir, ownPath)
	c.declared[c.own] = own
	if spec.Command != nil {
		c.watch.add(c.own, own)
	}
	return c
}

// Use says which generation of its loaded files the code is, and what is known of
// that. Save is given each further file before a result that rests on it is kept,
// and returns all that the generation then holds.
func (c *Code) Use(generation int, known Files, save func(Files) (Files, error)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.generation, c.save = generation, save
	maps.Copy(c.loaded, known)
}

// InUse reports whether [Code.Use] has been called.
func (c *Code) InUse() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.save != nil
}

// sawLoad notes a module that a process has loaded or looked for. The path is absolute.
func (c *Code) sawLoad(file string, digest evidence.ID) {
	if !isUsersFile(c.dir, file) {
		return
	}
	path := relativePath(c.dir, file)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.watch.exempt(path)
	expected, known := c.declared[path]
	if !known {
		expected, known = c.loaded[path]
	}
	switch {
	case expected == Written:
	case !known:
		c.loaded[path], c.unsaved[path] = digest, digest
	case digest != expected:
		c.changed.CompareAndSwap(nil, &path)
	}
}

// fault returns an error once a file has been seen to change. It reads none.
func (c *Code) fault() error {
	if c == nil {
		return nil
	}
	path := c.changed.Load()
	if path == nil {
		return nil
	}
	return &evidence.ApparatusError{Err: fmt.Errorf(
		"%s changed during the run, so nothing since was kept: evaluate again. If the code itself writes that file, leave it out by adding %q to sources",
		*path, "!"+*path)}
}

// start takes the sources as they are before the first call. Until then nothing can
// have read them, so an edit that was undone does no harm.
func (c *Code) start() {
	c.started.Do(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if path := c.watch.changedFile(); path != "" {
			c.changed.CompareAndSwap(nil, &path)
		}
		c.watch.inUse = true
	})
}

func (c *Code) check() error {
	begun := c.checks.Load()
	c.mu.Lock()
	defer c.mu.Unlock()
	// A check that began while this one waited has done its work.
	if c.changed.Load() == nil && c.checks.CompareAndSwap(begun, begun+1) {
		if path := c.watch.changedFile(); path != "" {
			c.changed.CompareAndSwap(nil, &path)
		}
	}
	c.settleOpened()
	if err := c.fault(); err != nil || len(c.unsaved) == 0 || c.save == nil {
		return err
	}
	all, err := c.save(c.unsaved)
	if err != nil {
		return &evidence.ApparatusError{Err: err, Fatal: true}
	}
	for path, digest := range c.unsaved {
		// Another worker may have loaded the file first, from another checkout.
		if all[path] != digest && all[path] != Written {
			c.changed.CompareAndSwap(nil, &path)
		}
	}
	clear(c.unsaved)
	return c.fault()
}

// Codes is all the code behind one target, judge or metric.
type Codes []*Code

// Fault must precede a call. It returns an error if the code is known to have changed, so that a call would be wasted.
func (all Codes) Fault() error {
	for _, c := range all {
		c.start()
		if err := c.fault(); err != nil {
			return err
		}
	}
	return nil
}

// Check must follow a call. What the call gave may be kept only if it returns nil.
func (all Codes) Check() error {
	for _, c := range all {
		if err := c.check(); err != nil {
			return err
		}
	}
	return nil
}

// Cover returns the key under which the results of code with this ID are stored.
// For first generations it is the ID itself.
func (all Codes) Cover(id evidence.ID) evidence.ID {
	var later []evidence.LoadedCode
	for _, code := range all.Loaded() {
		if code.Generation > 0 {
			later = append(later, code)
		}
	}
	if later == nil {
		return id
	}
	return evidence.Hash("generations", []any{id, later})
}

// Loaded names each function with its generation, and leaves out the files.
func (all Codes) Loaded() (loaded []evidence.LoadedCode) {
	for _, c := range all {
		listed := slices.ContainsFunc(loaded, func(other evidence.LoadedCode) bool { return other.Function == c.Function })
		if !listed && !c.Function.IsZero() {
			loaded = append(loaded, evidence.LoadedCode{Function: c.Function, Generation: c.generation})
		}
	}
	return loaded
}

// Declared returns the files that the code's IDs cover: those that hold it, and its sources.
func (all Codes) Declared() Files {
	files := Files{}
	for _, c := range all {
		maps.Copy(files, c.declared)
	}
	return files
}

// ChangedFile names the first of some files whose content is no longer as given, or returns "".
func ChangedFile(dir string, files Files) string {
	dir = realPath(dir)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if files[path] != Written && digestAt(dir, path) != files[path] {
			return path
		}
	}
	return ""
}
