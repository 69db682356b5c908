package maintenance

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// Checked is the result of [Check].
type Checked struct {
	OK       bool      `json:"ok"`
	Findings []Finding `json:"findings"`
	// Hashes counts those that were recomputed, and Forgotten the tombstones.
	Hashes    int       `json:"hashes"`
	Forgotten int       `json:"forgotten"`
	Datasets  []Dataset `json:"datasets"`
}

// Finding is one kind of fault, and what to do about it.
type Finding struct {
	// Kind is damaged, dangling, not_erased or expired.
	Kind    string `json:"kind"`
	Count   int    `json:"count"`
	Problem string `json:"problem"`
	// Fix is Advice in the words of the front end, which sets it.
	Fix    string        `json:"fix"`
	Advice notice.Advice `json:"-"`
	// Next is the first action that Advice names, or nil.
	Next *notice.Action `json:"next,omitzero"`
}

// Dataset is what a project declares about the use of a dataset.
type Dataset struct {
	Name       string `json:"name"`
	Provenance string `json:"provenance"`
	Rights     string `json:"rights"`
	Purpose    string `json:"purpose"`
	Retention  string `json:"retention"`
	// Enforced is true if the retention is a span or a date, which assay can check.
	Enforced bool `json:"retention_checked"`
}

var restore = notice.Advice{
	Format: "restore the store from a backup; or run %s, move the store away, and run %s",
	Args:   []any{notice.LabelsSave, notice.Eval},
}

func advise(format string, args ...any) notice.Advice {
	return notice.Advice{Format: format, Args: args}
}

// Check recomputes the store's hashes, follows its references, and looks for
// data past its retention. It changes nothing. Outcomes, scores and timings have
// no hash, and are compared with the copy made when their run was first read.
func Check(ctx context.Context, p *project.Project, st *store.Store) (*Checked, error) {
	c := new(Checked)
	damage, err := st.Damage(ctx)
	if err != nil {
		return nil, err
	}
	if len(damage) > 0 {
		c.note("damaged", len(damage), "faults in the database's file, such as: "+damage[0], restore)
		return c, nil // its rows cannot be trusted to read
	}
	for _, step := range []func(context.Context, *store.Store) error{c.checkHashes, c.checkDatasets, c.checkResults, c.checkReferences} {
		if err := step(ctx, st); err != nil {
			return nil, err
		}
	}
	for _, fault := range yamlfile.Faults(baseline.Check(p.Dir)) {
		c.note("damaged", 1, "baseline that cannot be read: "+fault.Error(), advise("restore it from version control"))
	}
	for _, entry := range p.Datasets {
		spec, expired := entry.Spec, caseSet{}
		if err := expired.addExpired(ctx, st, entry.Name, spec.Retention, time.Now()); err != nil {
			return nil, err
		}
		c.note("expired", len(expired), fmt.Sprintf("cases of %s past its retention (%s)", entry.Name, spec.Retention), advise("%s", notice.Forget.On().Set(notice.Expired).Set(notice.Yes)))
		c.Datasets = append(c.Datasets, Dataset{entry.Name, spec.Provenance, spec.Rights, spec.Purpose, spec.Retention, expiry(spec.Retention) != nil})
	}
	c.OK = len(c.Findings) == 0
	forgotten, err := st.ForgottenKeys(ctx)
	c.Forgotten = len(forgotten)
	return c, err
}

func (c *Checked) note(kind string, count int, problem string, fix notice.Advice) {
	if count > 0 {
		c.Findings = append(c.Findings, Finding{Kind: kind, Count: count, Problem: problem, Advice: fix, Next: fix.Action()})
	}
}

// decoded makes a recipe that reads a body as T. An unreadable body gives zero IDs.
func decoded[T any](ids func(T) (own, of evidence.ID)) func([]byte) (own, of evidence.ID) {
	return func(body []byte) (own, of evidence.ID) {
		var value T
		if json.Unmarshal(body, &value) != nil {
			return own, of
		}
		return ids(value)
	}
}

// hashed says how each kind of content gives its own hash and that of its case, or its own again.
var hashed = []struct {
	what   store.Content
	recipe func(body []byte) (own, of evidence.ID)
}{
	{store.ItemContent, decoded(evidence.Item.IDs)},
	{store.TraceContent, decoded(func(t evidence.Trace) (own, of evidence.ID) { return t.ID(), t.Case })},
	{store.CriterionContent, decoded(func(c evidence.Criterion) (own, of evidence.ID) { return c.ID(), c.ID() })},
	{store.AttachmentContent, ofBytes},
	{store.CallContent, ofBytes},
}

func ofBytes(content []byte) (own, of evidence.ID) {
	own = evidence.HashBytes(content)
	return own, own
}

func (c *Checked) checkHashes(ctx context.Context, st *store.Store) error {
	for _, kind := range hashed {
		var wrong int
		var example evidence.ID
		for stored, err := range st.AllContent(ctx, kind.what) {
			if err != nil {
				return err
			}
			c.Hashes++
			own, of := kind.recipe(stored.Body)
			if !bytes.Equal(own[:], stored.Hash) || !bytes.Equal(of[:], stored.CaseHash) {
				wrong++
				copy(example[:], stored.CaseHash)
			}
		}
		fix := restore
		if kind.what == store.ItemContent || kind.what == store.TraceContent {
			fix = advise(restore.Format+". To give up one such case instead: %s", append(slices.Clone(restore.Args), notice.Forget.On(example.Short()))...)
		}
		c.note("damaged", wrong, string(kind.what)+" whose content does not match their hash", fix)
	}
	return nil
}

// checkDatasets recomputes the digest of each imported dataset from its members.
func (c *Checked) checkDatasets(ctx context.Context, st *store.Store) error {
	datasets, err := st.ImportedDatasets(ctx)
	wrong := 0
	for _, d := range datasets {
		members := sha256.New()
		for hash, err := range st.ItemHashes(ctx, d.Row) {
			if err != nil {
				return err
			}
			members.Write(hash)
		}
		c.Hashes++
		if evidence.Hash("dataset", evidence.ID(members.Sum(nil))) != d.Digest {
			wrong++
		}
	}
	c.note("damaged", wrong, "datasets whose items do not match their digest", restore)
	return err
}

func (c *Checked) checkResults(ctx context.Context, st *store.Store) error {
	runs, err := st.Runs(ctx)
	if err != nil {
		return err
	}
	changed := 0
	for _, run := range runs {
		same, err := results.CheckPacked(ctx, st, run)
		if err != nil {
			return err
		}
		if !same {
			changed++
		}
	}
	c.note("damaged", changed, "runs whose outcomes or measurements have changed since they were first read", restore)
	return nil
}

func (c *Checked) checkReferences(ctx context.Context, st *store.Store) error {
	flaws, err := st.Flaws(ctx)
	for _, flaw := range flaws {
		if flaw.NotErased {
			c.note("not_erased", flaw.Rows, flaw.Problem, advise("run %s again, for any forgotten case", notice.Forget))
		} else {
			c.note("dangling", flaw.Rows, flaw.Problem, restore)
		}
	}
	return err
}
