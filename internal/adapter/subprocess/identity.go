package subprocess

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/text/secret"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// Revision is what a spec's version and sources come to now.
type Revision struct {
	Version string      `json:"version,omitempty"`
	Sources evidence.ID `json:"sources,omitzero"`

	// watch is nil without sources.
	watch *watch
}

// IsZero reports whether nothing was declared, so that a change cannot be seen.
func (r Revision) IsZero() bool { return r == Revision{} }

// String returns the version, or else the digest of the sources.
func (r Revision) String() string {
	if r.Version != "" || r.Sources.IsZero() {
		return r.Version
	}
	return r.Sources.String()
}

var unresolved = regexp.MustCompile(`\$\{\w+\}`)

// Revision resolves the declared version and hashes the declared sources.
func (s Spec) Revision(dir string) (Revision, error) {
	version, err := secret.Identity(s.Version)
	switch {
	case err != nil:
		return Revision{}, yamlfile.At(err, "version")
	case unresolved.MatchString(version):
		err := fmt.Errorf("the version %q uses a variable that is named like a secret, so its value is never read: use one such as GIT_SHA", version)
		return Revision{}, yamlfile.At(err, "version")
	}
	globs := slices.DeleteFunc(slices.Clone(s.Sources), func(glob string) bool { return strings.HasPrefix(glob, "!") })
	if len(s.Sources) == 0 || len(globs) == 0 && version == "" {
		return Revision{Version: version}, nil
	}
	sources := newWatch(dir, globs)
	sources.leftOut = s.LeftOut()
	if err := sources.read(); err != nil {
		return Revision{}, yamlfile.At(err, "sources")
	}
	id := evidence.Hash("sources", sources.digests)
	if len(sources.leftOut) > 0 {
		id = evidence.Hash("sources but some", []any{id, sources.leftOut})
	}
	return Revision{Version: version, Sources: id, watch: sources}, nil
}

// LeftOut returns the sources that begin with "!", without it. The files that they match never count.
func (s Spec) LeftOut() (globs []string) {
	for _, source := range s.Sources {
		if glob, negated := strings.CutPrefix(source, "!"); negated {
			globs = append(globs, path.Clean(filepath.ToSlash(glob)))
		}
	}
	return globs
}

func validateSources(globs []string) error {
	for _, glob := range globs {
		if glob == "" || !doublestar.ValidatePattern(filepath.ToSlash(glob)) {
			return yamlfile.At(fmt.Errorf("%q is not a glob: write one such as src/**/*.py", glob), "sources")
		}
	}
	return nil
}

// generated names the folders that a wildcard leaves out: they are not the
// user's code, and some change with every run.
var generated = []string{".assay", ".git", ".venv", "__pycache__", "node_modules"}

func isGenerated(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return slices.Contains(generated, part) })
}

// hashMatches adds the files that a glob matches. A folder stands for all that is in it.
func (w *watch) hashMatches(glob string) error {
	glob = path.Clean(filepath.ToSlash(glob))
	if info, err := os.Stat(disk.Resolve(w.dir, glob)); err == nil && info.IsDir() {
		glob = path.Join(glob, "**")
	}
	base, pattern := doublestar.SplitPattern(glob)
	if strings.ContainsAny(pattern, "*?[{") {
		w.stamp(base)
	}
	matched := false
	err := doublestar.GlobWalk(os.DirFS(disk.Resolve(w.dir, base)), pattern, func(name string, _ fs.DirEntry) (err error) {
		if isGenerated(name) || matchesAny(w.leftOut, path.Join(base, name)) {
			return nil
		}
		w.stampFolders(base, name)
		matched, name = true, path.Join(base, name)
		w.stamp(name)
		w.digests[name], err = hashFile(disk.Resolve(w.dir, name))
		return err
	}, doublestar.WithFilesOnly())
	if err == nil && !matched {
		return fmt.Errorf("%q matches no file, so a change would go unseen: write it relative to the project folder", glob)
	}
	return err
}

func hashFile(name string) (evidence.ID, error) {
	file, err := os.Open(name)
	if err != nil {
		return evidence.ID{}, err
	}
	defer file.Close()
	digest := sha256.New()
	_, err = io.Copy(digest, file)
	return evidence.ID(digest.Sum(nil)), err
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// identify covers what is called, the file that holds it, and the revision. It
// also returns what follows those files from now on.
func (s Spec) identify(dir string, revision Revision) (evidence.ID, *Code, error) {
	var content evidence.ID
	file, err := s.ownFile(dir)
	if file != "" {
		content, err = s.readOwn(file)
	}
	if err != nil {
		return evidence.ID{}, nil, yamlfile.At(err, s.Kind())
	}
	id := evidence.Hash("function", struct {
		Python     string         `json:"python,omitempty"`
		JavaScript string         `json:"javascript,omitempty"`
		Command    []string       `json:"command,omitempty"`
		Plain      bool           `json:"plain,omitzero"`
		EntryPoint string         `json:"entry_point,omitempty"`
		Options    evidence.Value `json:"options,omitzero"`
		File       evidence.ID    `json:"file,omitzero"`
		Revision   Revision       `json:"revision,omitzero"`
		Variables  evidence.ID    `json:"variables,omitzero"`
		Shared     bool           `json:"shared,omitzero"`
		Unrelayed  bool           `json:"unrelayed,omitzero"`
		Floats     string         `json:"floats,omitempty"`
	}{s.Python, s.JavaScript, s.Command, s.Plain, s.EntryPoint, s.Options.Value, content, revision, s.variables.Identity(), s.Shared, s.refusesRelay(), s.pythonFloats()})
	return id, newCode(s, dir, revision, id, file, content), nil
}

// readOwn returns the digest of the file that holds the code, if it can hold it.
func (s Spec) readOwn(file string) (evidence.ID, error) {
	if s.Command != nil {
		return hashFile(file)
	}
	content, err := os.ReadFile(file)
	if err != nil {
		return evidence.ID{}, err
	}
	return sha256.Sum256(content), s.checkDefined(file, string(content))
}

var scriptExtensions = []string{".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb", ".pl", ".php", ".ps1", ".R", ".jar", ".go"}

// ownFile finds the file that holds the function, or a command's script. It
// returns "" for code that is installed outside the project.
func (s Spec) ownFile(dir string) (string, error) {
	var candidates []string
	source, _ := splitReference(s.Python + s.JavaScript)
	switch {
	case s.isInCaller():
	case s.JavaScript != "" || strings.HasSuffix(source, ".py"):
		if !isFile(disk.Resolve(dir, source)) {
			return "", fmt.Errorf("there is no file %s: write its path relative to the project folder", source)
		}
		candidates = []string{source}
	case s.Python != "":
		module := strings.ReplaceAll(source, ".", "/")
		candidates = []string{module + "/__init__.py", module + ".py", "src/" + module + "/__init__.py", "src/" + module + ".py"}
	case s.Command != nil:
		for _, argument := range s.Command {
			if slices.Contains(scriptExtensions, filepath.Ext(argument)) {
				candidates = append(candidates, argument)
			}
		}
		if program := s.Command[0]; isPath(program) && !filepath.IsAbs(program) {
			candidates = append(candidates, program)
		}
	}
	for _, candidate := range candidates {
		if file := disk.Resolve(dir, candidate); isFile(file) {
			return file, nil
		}
	}
	return "", nil
}
