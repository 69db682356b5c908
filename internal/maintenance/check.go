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
	return c, st.Get(ctx, `SELECT COUNT(*) FROM tombstones`).Scan(&c.Forgotten)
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

// hashed lists what is stored under a hash. Each query gives that hash, the hash
// of the case (or the first again), and the body.
var hashed = []struct {
	what, query string
	recipe      func(body []byte) (own, of evidence.ID)
}{
	{"items", `SELECT i.hash, c.hash, t.body FROM item_texts t JOIN items i ON i.id = t.item JOIN cases c ON c.id = i.case_id`,
		decoded(evidence.Item.IDs)},
	{"traces", `SELECT r.hash, c.hash, t.body FROM trace_texts t JOIN traces r ON r.id = t.trace JOIN cases c ON c.id = r.case_id`,
		decoded(func(t evidence.Trace) (own, of evidence.ID) { return t.ID(), t.Case })},
	{"criteria", `SELECT hash, hash, body FROM criteria`,
		decoded(func(c evidence.Criterion) (own, of evidence.ID) { return c.ID(), c.ID() })},
	{"attachments", `SELECT digest, digest, content FROM attachments`,
		func(content []byte) (own, of evidence.ID) { own = evidence.HashBytes(content); return own, own }},
}

func (c *Checked) checkHashes(ctx context.Context, st *store.Store) error {
	for _, kind := range hashed {
		var wrong int
		var example evidence.ID
		for row, err := range st.Query(ctx, kind.query) {
			var own, of, body []byte
			if err == nil {
				err = row.Scan(&own, &of, &body)
			}
			if err != nil {
				return err
			}
			c.Hashes++
			if gotOwn, gotOf := kind.recipe(body); !bytes.Equal(gotOwn[:], own) || !bytes.Equal(gotOf[:], of) {
				wrong++
				copy(example[:], of)
			}
		}
		fix := restore
		if kind.what == "items" || kind.what == "traces" {
			fix = advise(restore.Format+". To give up one such case instead: %s", append(slices.Clone(restore.Args), notice.Forget.On(example.Short()))...)
		}
		c.note("damaged", wrong, kind.what+" whose content does not match their hash", fix)
	}
	return nil
}

// checkDatasets recomputes the digest of each imported dataset from its members.
func (c *Checked) checkDatasets(ctx context.Context, st *store.Store) error {
	datasets, err := store.Collect(st.Query(ctx, `SELECT id, digest FROM datasets WHERE id IN (SELECT dataset FROM imports)`),
		func(row store.Scanner) (d Case, err error) {
			err = row.Scan(&d.row, store.ScanID(&d.ID))
			return d, err
		})
	wrong := 0
	for _, d := range datasets {
		members := sha256.New()
		for row, err := range st.Query(ctx, `SELECT i.hash FROM dataset_items m JOIN items i ON i.id = m.item WHERE m.dataset = $1 ORDER BY i.hash`, d.row) {
			var hash []byte
			if err == nil {
				err = row.Scan(&hash)
			}
			if err != nil {
				return err
			}
			members.Write(hash)
		}
		if c.Hashes++; evidence.Hash("dataset", evidence.ID(members.Sum(nil))) != d.ID {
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

// references lists each column that holds the number of a row of another table.
var references = [][3]string{
	{"items", "case_id", "cases"}, {"item_texts", "item", "items"},
	{"dataset_items", "dataset", "datasets"}, {"dataset_items", "item", "items"}, {"imports", "dataset", "datasets"},
	{"import_rows", "item", "items"}, {"import_rows", "execution", "executions"},
	{"traces", "case_id", "cases"}, {"trace_texts", "trace", "traces"},
	{"executions", "trace", "traces"}, {"executions", "behaviour", "behaviours"}, {"execution_texts", "execution", "executions"},
	{"results", "grading", "gradings"}, {"results", "execution", "executions"}, {"results", "item", "items"}, {"results", "verdict", "verdicts"},
	{"labels", "execution", "executions"}, {"labels", "item", "items"}, {"label_notes", "label", "labels"},
	{"review_texts", "review", "reviews"}, {"replays", "execution", "executions"}, {"runs", "behaviour", "behaviours"},
	{"run_rows", "run", "runs"}, {"run_rows", "item", "items"}, {"run_rows", "execution", "executions"}, {"tombstones", "case_id", "cases"},
	{"set_aside", "execution", "executions"}, {"redone_results", "execution", "executions"}, {"rejudgings", "run", "runs"},
}

func (c *Checked) checkReferences(ctx context.Context, st *store.Store) (err error) {
	count := func(kind, problem string, fix notice.Advice, from string) {
		var n int
		if err == nil {
			err = st.Get(ctx, `SELECT COUNT(*) FROM `+from).Scan(&n)
		}
		c.note(kind, n, problem, fix)
	}
	for _, r := range references {
		count("dangling", fmt.Sprintf("rows of %s that refer to %s which are missing", r[0], r[2]), restore,
			fmt.Sprintf(`%s a WHERE a.%s IS NOT NULL AND NOT EXISTS (SELECT 1 FROM %s b WHERE b.id = a.%[2]s)`, r[0], r[1], r[2]))
	}
	count("dangling", "attachments that are in use and missing", restore,
		`attachment_uses u WHERE NOT EXISTS (SELECT 1 FROM attachments a WHERE a.digest = u.digest)`)
	for _, of := range [][2]string{{"items", "item"}, {"traces", "trace"}} {
		hasText := fmt.Sprintf(`EXISTS (SELECT 1 FROM %s_texts t WHERE t.%[1]s = a.id)`, of[1])
		count("dangling", of[0]+" that have neither their text nor a tombstone", restore, of[0]+` a WHERE NOT `+hasText+` AND a.case_id NOT IN `+gone)
		count("not_erased", of[0]+" of forgotten cases that still have their text", advise("run %s again, for any forgotten case", notice.Forget), of[0]+` a WHERE a.case_id IN `+gone+` AND `+hasText)
	}
	return err
}
