// Package archive keeps the traces that have been imported into an arm, in one
// file that is then read like any recorded arm's. The file is always replaced
// whole, so neither a reader nor a crash meets half an import.
package archive

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest/traces"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/notice"
)

// Result counts what an import did with the traces that it was given.
type Result struct {
	Added int `json:"added"`
	// Updated traces were there already, but came again with more spans or other scores.
	Updated int `json:"updated"`
	// Known traces were there already, and were left as they were, or were forgotten.
	Known int `json:"known"`
	// Spans, Incomplete and Unanswered describe the added and updated traces.
	Spans      int `json:"spans"`
	Incomplete int `json:"incomplete"`
	Unanswered int `json:"unanswered"`
	// Total is the number of traces that the arm now has.
	Total int `json:"total"`
}

// Then returns the result of two imports in a row.
func (r Result) Then(next Result) Result {
	return Result{
		r.Added + next.Added, r.Updated + next.Updated, r.Known + next.Known,
		r.Spans + next.Spans, r.Incomplete + next.Incomplete, r.Unanswered + next.Unanswered, cmp.Or(next.Total, r.Total),
	}
}

// Path returns an arm's file, relative to the project folder.
func Path(arm string) string { return "data/imports/" + arm + ".jsonl" }

// Prepare makes the folder of an arm's file, and keeps what it holds out of git.
func Prepare(path string) error {
	dir := filepath.Dir(path)
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("# Imported traces hold what users wrote.\n*\n"), 0o600)
}

// beside names a working file that goes with an arm's file.
func beside(path, suffix string) string {
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+"."+suffix)
}

type entry struct {
	spans    int
	digest   [16]byte
	replaced bool
}

type key [16]byte

func entryOf(line []byte, spans int) entry {
	sum := sha256.Sum256(line)
	return entry{spans: spans, digest: [16]byte(sum[:16])}
}

// Add merges traces into the file at path. One that is there already stays,
// unless it comes again with at least as many spans and has changed. After an
// error the file is as it was.
func Add(ctx context.Context, path string, from iter.Seq2[traces.Trace, error]) (Result, error) {
	if err := Prepare(path); err != nil {
		return Result{}, err
	}
	lock := flock.New(beside(path, "lock"))
	if err := lock.Lock(); err != nil {
		return Result{}, err
	}
	defer lock.Close()
	held := map[key]entry{}
	err := scan(path, func(k key, line []byte, spans int) error {
		held[k] = entryOf(line, spans)
		return nil
	})
	if err != nil {
		return Result{}, err
	}
	gone, err := forgottenIn(filepath.Dir(path))
	if err != nil {
		return Result{}, err
	}
	fresh, err := os.OpenFile(beside(path, "new"), os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return Result{}, err
	}
	defer os.Remove(fresh.Name())
	defer fresh.Close()

	out := bufio.NewWriterSize(fresh, 256<<10)
	result, err := writeNew(ctx, out, from, held, gone)
	result.Total = len(held)
	if err != nil || result.Added+result.Updated == 0 {
		return result, err
	}
	err = scan(path, func(k key, line []byte, _ int) error {
		if held[k].replaced {
			return nil
		}
		_, err := out.Write(append(line, '\n'))
		return err
	})
	if err = errors.Join(err, out.Flush(), fresh.Sync(), fresh.Close()); err != nil {
		return Result{}, err
	}
	return result, disk.Replace(fresh.Name(), path)
}

func writeNew(ctx context.Context, out io.Writer, from iter.Seq2[traces.Trace, error], held map[key]entry, gone map[evidence.ID]bool) (result Result, _ error) {
	var line []byte
	for trace, err := range from {
		if err = cmp.Or(err, ctx.Err()); err == nil {
			line, err = trace.AppendRow(line[:0])
		}
		if err == nil && len(line) > traces.MaxRecord {
			err = notice.Errorf(notice.InvalidFile, "trace %.80q: %w", trace.Item.Name, traces.ErrTooLarge).Advise("leave it out with %s", notice.Where)
		}
		if err != nil {
			return result, err
		}
		k, now := key(trace.Key[:16]), entryOf(line[:len(line)-1], trace.Spans)
		switch before, known := held[k]; {
		case len(gone) > 0 && gone[trace.Item.Case.ID()]:
			result.Known++
			continue
		case !known:
			result.Added++
		case before.replaced || before.digest == now.digest || before.spans > now.spans:
			result.Known++
			continue
		default:
			result.Updated++
		}
		now.replaced = true
		held[k] = now
		result.Spans += trace.Spans
		if gaps := trace.Execution.Trace.Gaps; len(gaps) > 0 {
			result.Incomplete++
			if slices.Contains(gaps, evidence.GapAnswer) {
				result.Unanswered++
			}
		}
		if _, err := out.Write(line); err != nil {
			return result, err
		}
	}
	return result, nil
}

// scan visits the file's rows. A file that does not exist has none.
func scan(path string, visit func(k key, line []byte, spans int) error) error {
	file, err := os.Open(filepath.Clean(path))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(make([]byte, 256<<10), traces.MaxRecord+1)
	for n := 1; lines.Scan(); n++ {
		if len(lines.Bytes()) == 0 {
			continue
		}
		id, spans, err := traces.Head(lines.Bytes())
		if err != nil {
			return fmt.Errorf("%s, line %d: %w", path, n, err)
		}
		if err := visit(key(id[:16]), slices.Clip(lines.Bytes()), spans); err != nil {
			return err
		}
	}
	return lines.Err()
}
