package maintenance

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/dataset"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/notice"
)

// forgetSaved removes the text of forgotten cases from the saved labels and the
// label sets, and returns the files that it changed.
func forgetSaved(ctx context.Context, dir string, st *store.Store) ([]string, error) {
	forgotten, err := st.Forgotten(ctx)
	if err != nil {
		return nil, err
	}
	labels, labelsErr := forgetLabels(ctx, dir, st)
	sets, setsErr := dataset.ForgetAnswers(dir, forgotten)
	return append(labels, sets...), errors.Join(labelsErr, setsErr)
}

// forgetLabels drops each saved line that has text of a forgotten case.
func forgetLabels(ctx context.Context, dir string, st *store.Store) (changed []string, err error) {
	files, err := os.ReadDir(filepath.Join(dir, label.Folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	names, namesErr := forgottenNames(ctx, st)
	if err = errors.Join(err, namesErr); err != nil {
		return nil, err
	}
	for _, file := range files {
		if filepath.Ext(file.Name()) != ".jsonl" {
			continue
		}
		path := filepath.Join(dir, label.Folder, file.Name())
		content, err := os.ReadFile(path)
		if err != nil {
			return changed, err
		}
		var kept []byte
		for line := range bytes.Lines(content) {
			if !holdsTextOf(line, names) {
				kept = append(kept, line...)
			}
		}
		if len(kept) < len(content) {
			if err := disk.WriteFile(path, kept); err != nil {
				return changed, err
			}
			changed = append(changed, label.Folder+"/"+file.Name())
		}
	}
	return changed, nil
}

// forgottenNames returns all that a saved line may call a forgotten case by: its
// ID, its key, the keys of its labels and the IDs of its reviews.
func forgottenNames(ctx context.Context, st *store.Store) (map[string]bool, error) {
	forgotten, err := st.Forgotten(ctx)
	if err != nil {
		return nil, err
	}
	names := map[string]bool{}
	for id := range forgotten {
		names[id.String()], names[strconv.FormatInt(id.Key(), 10)] = true, true
	}
	keys, err := st.ForgottenLabelsAndReviews(ctx)
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		names[key.String()] = true
	}
	// Labels that were made in another store are known by their draws.
	draws, err := store.AllDraws[sampling.Draw](ctx, st)
	if err != nil {
		return nil, err
	}
	for _, draw := range draws {
		for _, ask := range draw.Asks {
			if names[strconv.FormatInt(draw.Case, 10)] {
				names[ask.Key.String()] = true
			}
		}
	}
	return names, nil
}

func holdsTextOf(line []byte, names map[string]bool) bool {
	var fact struct {
		Case   evidence.Value `json:"case"`
		Key    evidence.Value `json:"key"`
		Review evidence.Value `json:"review"`
		Text   evidence.Value `json:"text"`
		Note   evidence.Value `json:"note"`
		Output evidence.Value `json:"output"`
	}
	if json.Unmarshal(bytes.TrimPrefix(line, []byte("\ufeff")), &fact) != nil {
		return false // it is for reading labels to refuse
	}
	hasText := fact.Text.String() != "" || fact.Note.String() != "" || !fact.Output.IsZero()
	return hasText && (names[fact.Case.String()] || names[fact.Key.String()] || names[fact.Review.String()])
}

// Bundle is a gate's bundle whose rows are to be forgotten too.
type Bundle struct{ path string }

// ReadBundle checks that a file is a bundle which can be read to its end.
func ReadBundle(path string) (*Bundle, error) {
	b := &Bundle{path}
	return b, b.copy(io.Discard, nil)
}

// Forget turns the cases' rows into tombstones, and saves the bundle.
func (b *Bundle) Forget(f *Forgotten) error {
	f.Rewritten = append(f.Rewritten, b.path)
	return disk.WriteWith(b.path, func(w io.Writer) error { return b.copy(w, f.Cases) })
}

func (b *Bundle) copy(w io.Writer, without []evidence.ID) error {
	file, err := os.Open(b.path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := gate.Forget(w, file, without...); err != nil {
		return notice.Errorf(notice.InvalidFile, "%s is not a bundle as a gate writes it: %w", b.path, err)
	}
	return nil
}
