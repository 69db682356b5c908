// Package baseline keeps promoted runs as files in a project. A file holds the
// run's manifest and per-case results but none of its text, so a fresh checkout
// can compare and gate against it with an empty store.
package baseline

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

const (
	// Folder holds a project's baselines.
	Folder = "data/baselines"
	// Word names the present baseline wherever a run may be named. Word, a colon
	// and a baseline's name or goal chooses another.
	Word = "baseline"

	resultsKey = "results: |"
)

// ErrNone means that no baseline matches.
var ErrNone = errors.New("there is no baseline")

// Baseline is a promoted run, without its per-case results.
type Baseline struct {
	// Name is the file's: a number that counts promotions, and the arm.
	Name     string    `json:"name"`
	Reason   string    `json:"reason"`
	Goal     string    `json:"goal,omitempty"`
	Format   string    `json:"format,omitempty"`
	Round    string    `json:"round,omitempty"`
	Promoted time.Time `json:"promoted"`
	// ClosesRound is true if it was promoted by the closing of Round.
	ClosesRound bool `json:"closes_round,omitzero"`
	// Supersedes names the earlier baseline of the same goal and evaluation.
	Supersedes string `json:"supersedes,omitempty"`

	Run         string            `json:"run"`
	Created     time.Time         `json:"created"`
	Cases       int               `json:"cases"`
	Fingerprint evidence.ID       `json:"fingerprint"`
	Manifest    evidence.Manifest `json:"manifest"`
	// Deployed is nil in a file from an earlier release.
	Deployed *Deployed `json:"deployed,omitzero"`
	Columns  columns   `json:"columns"`
	// Checksum covers the fingerprint, the columns and the results.
	Checksum evidence.ID `json:"checksum"`

	path string
}

// Path is where the baseline's file is.
func (b *Baseline) Path() string { return b.path }

// File is [Baseline.Path] relative to the project's folder.
func (b *Baseline) File() string { return shown(b.path) }

func (b *Baseline) number() int {
	digits, _, _ := strings.Cut(b.Name, "-")
	n, _ := strconv.Atoi(digits) // a file that was renamed counts as the oldest
	return n
}

// List returns a project's baselines, oldest first. It reads no results.
func List(projectDir string) ([]*Baseline, error) {
	paths, err := yamlfile.List(disk.Resolve(projectDir, Folder))
	var all []*Baseline
	for _, path := range paths {
		b, fault := readHeader(path)
		err = errors.Join(err, fault)
		if fault == nil {
			all = append(all, b)
		}
	}
	slices.SortFunc(all, func(a, b *Baseline) int {
		return cmp.Or(cmp.Compare(a.number(), b.number()), a.Promoted.Compare(b.Promoted), cmp.Compare(a.Name, b.Name))
	})
	return all, err
}

func readHeader(path string) (*Baseline, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	header, err := cutHeader(bufio.NewReader(disk.Decoded(file)))
	if err != nil {
		return nil, &yamlfile.Error{File: shown(path), Err: err}
	}
	b := &Baseline{path: path}
	_, err = yamlfile.Parse(shown(path), header, b)
	b.Name = disk.Stem(path)
	return b, err
}

func shown(path string) string { return Folder + "/" + filepath.Base(path) }

// cutHeader reads up to the results, which are too many to parse as YAML.
func cutHeader(r *bufio.Reader) (header []byte, err error) {
	for {
		line, err := r.ReadBytes('\n')
		if string(bytes.TrimRight(line, "\r\n")) == resultsKey {
			return header, nil
		}
		if errors.Is(err, io.EOF) {
			return nil, notice.Errorf(notice.InvalidFile, "it has no results").Advise("restore the file, or make a baseline with %s", notice.RunPromote)
		}
		if err != nil {
			return nil, err
		}
		header = append(header, line...)
	}
}

// IsName reports whether a name that was given for a run means a baseline.
func IsName(name string) bool { return name == Word || strings.HasPrefix(name, Word+":") }

// Find returns the baseline that a name means: see [Word]. The bare word means
// the newest of the evaluation, and of the goal if that has one. Either may be
// empty, as long as that leaves no doubt.
func Find(projectDir, name, evaluation, goal string) (*Baseline, error) {
	all, err := List(projectDir)
	if err != nil {
		return nil, err
	}
	chosen, named := strings.CutPrefix(name, Word+":")
	if i := slices.IndexFunc(all, func(b *Baseline) bool { return b.Name == chosen }); named && i >= 0 {
		return all[i], nil
	}
	fitting := where(all, func(b *Baseline) bool { return evaluation == "" || b.Manifest.Evaluation == evaluation })
	if named {
		goal = chosen
	}
	if own := where(fitting, func(b *Baseline) bool { return b.Goal == goal }); named || len(own) > 0 {
		fitting = own
	}
	if len(fitting) == 0 {
		return nil, noneError(all, chosen, evaluation, named)
	}
	newest := fitting[len(fitting)-1]
	if i := slices.IndexFunc(fitting, func(b *Baseline) bool { return !b.sameGoalAndEvaluation(newest) }); i >= 0 {
		return nil, notice.Errorf(notice.Ambiguous, "there are baselines of several goals or evaluations: name one, as in %s:%s or %s:%s", Word, fitting[i].Name, Word, newest.Name)
	}
	return newest, nil
}

func noneError(all []*Baseline, chosen, evaluation string, named bool) error {
	var detail string
	switch {
	case named:
		var names []string
		for _, b := range all {
			names = append(names, b.Name)
		}
		detail = fmt.Sprintf(" with the name or goal %q%s", chosen, yamlfile.Choices(chosen, names))
	case evaluation != "":
		detail = fmt.Sprintf(" of the evaluation %q", evaluation)
	}
	return notice.Errorf(notice.NotFound, "%w%s", ErrNone, detail).Advise("make one with %s", notice.RunPromote.On("ARM").With(notice.Reason, "TEXT"))
}

// sameGoalAndEvaluation reports whether one baseline would supersede the other.
func (b *Baseline) sameGoalAndEvaluation(other *Baseline) bool {
	return b.Goal == other.Goal && b.Manifest.Evaluation == other.Manifest.Evaluation
}

func where(all []*Baseline, keep func(*Baseline) bool) []*Baseline {
	return slices.DeleteFunc(slices.Clone(all), func(b *Baseline) bool { return !keep(b) })
}

// Load reads the baseline's results. The table's run has the name and manifest
// of the one that was promoted, and no Row.
func (b *Baseline) Load() (s results.Snapshot, err error) {
	file, err := os.Open(b.path)
	if err != nil {
		return s, err
	}
	defer file.Close()
	if s, err = b.readResults(file); err != nil {
		return s, &yamlfile.Error{File: shown(b.path), Err: fmt.Errorf("%w: restore the file, or promote the run again", err)}
	}
	return s, nil
}

// Check reads every baseline of a project whole, and joins the faults.
func Check(projectDir string) error {
	all, err := List(projectDir)
	for _, b := range all {
		_, fault := b.Load()
		err = errors.Join(err, fault)
	}
	return err
}
