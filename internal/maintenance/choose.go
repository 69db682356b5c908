package maintenance

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// Case is a stored case.
type Case struct {
	ID  evidence.ID
	row store.Row
}

// Choice chooses cases. Each part that is set narrows the others.
type Choice struct {
	// Names are items' own ids, or the start of the digests of cases or traces.
	Names   []string
	Tag     string
	Group   string
	Dataset string
	// Expired keeps the cases that are past their dataset's retention.
	Expired bool
}

type caseSet map[store.Row]evidence.ID

// add adds some cases, and returns their number.
func (s caseSet) add(cases iter.Seq2[store.Case, error]) (n int, err error) {
	for c, err := range cases {
		if err != nil {
			return n, err
		}
		s[c.Row], n = c.ID, n+1
	}
	return n, nil
}

// Choose finds cases, in order of ID. A name that matches nothing is an error.
func Choose(ctx context.Context, p *project.Project, st *store.Store, c Choice) ([]Case, error) {
	var chosen caseSet
	for _, part := range []struct {
		set  bool
		find func(caseSet) error
	}{
		{len(c.Names) > 0, func(s caseSet) error { return s.addNamed(ctx, st, c.Names) }},
		{c.Tag != "", func(s caseSet) error {
			_, err := s.add(st.CasesTagged(ctx, c.Tag))
			return err
		}},
		{c.Group != "", func(s caseSet) error {
			_, err := s.add(st.CasesInGroup(ctx, c.Group))
			return err
		}},
		{c.Dataset != "", func(s caseSet) error {
			return s.addRun(ctx, st, func(run store.Run) bool { return run.Manifest.Dataset == c.Dataset })
		}},
		{c.Expired, func(s caseSet) (err error) {
			for _, dataset := range p.Datasets {
				err = errors.Join(err, s.addExpired(ctx, st, dataset.Name, dataset.Spec.Retention, time.Now()))
			}
			return err
		}},
	} {
		if !part.set {
			continue
		}
		found := caseSet{}
		if err := part.find(found); err != nil {
			return nil, err
		}
		if chosen == nil {
			chosen = found
		}
		maps.DeleteFunc(chosen, func(row store.Row, _ evidence.ID) bool { return found[row].IsZero() })
	}
	if chosen == nil {
		return nil, notice.Errorf(notice.InvalidRequest, "say which cases").
			Advise("by their ids, or with %s, %s, %s or %s", notice.Tag, notice.Group, notice.Dataset, notice.Expired)
	}
	var cases []Case
	for row, id := range chosen {
		cases = append(cases, Case{id, row})
	}
	slices.SortFunc(cases, func(a, b Case) int { return bytes.Compare(a.ID[:], b.ID[:]) })
	return cases, nil
}

// shortestPrefix is the fewest hex digits that are taken for the start of a digest.
const shortestPrefix = 8

func (s caseSet) addNamed(ctx context.Context, st *store.Store, names []string) error {
	for _, name := range names {
		if name == "" {
			return errors.New("a case's id is empty")
		}
		n, err := s.add(st.CasesNamed(ctx, name))
		digits := strings.TrimPrefix(name, "sha256:")
		if room := 2*len(evidence.ID{}) - len(digits); err == nil && n == 0 && len(digits) >= shortestPrefix && room >= 0 {
			if first, notHex := hex.DecodeString(digits + strings.Repeat("0", room)); notHex == nil {
				last, _ := hex.DecodeString(digits + strings.Repeat("f", room))
				n, err = s.add(st.CasesBetween(ctx, first, last))
			}
		}
		if err != nil {
			return err
		}
		if n == 0 {
			return notice.Errorf(notice.NotFound, "the store has no case %q, so nothing was deleted", name).Advise("%s lists cases with their ids", notice.Show.On("ARM"))
		}
	}
	return nil
}

// addRun adds the cases, not yet forgotten, of the datasets that some runs were
// drawn from.
func (s caseSet) addRun(ctx context.Context, st *store.Store, wanted func(store.Run) bool) error {
	runs, err := st.Runs(ctx)
	seen := map[evidence.ID]bool{}
	for _, run := range runs {
		if digest := run.Manifest.DatasetDigest; err == nil && wanted(run) && !seen[digest] {
			seen[digest] = true
			_, err = s.add(st.UnforgottenCasesOf(ctx, digest))
		}
	}
	return err
}
