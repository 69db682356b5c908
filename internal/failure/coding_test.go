package failure_test

import (
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/maintenance"
	"github.com/assay-eval/assay/internal/review"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
)

func TestMergeAndSplitKeepTheirHistory(t *testing.T) {
	s, ctx := newShop(t, config), t.Context()
	a, b, c := s.fail(s.failed[0], "a"), s.fail(s.failed[1], "b"), s.fail(s.failed[2], "c")
	analysis := s.analysis()
	testenv.Must(analysis.Attach(ctx, " Too  Curt!", []string{a, b}))
	testenv.Must(analysis.Attach(ctx, "insult", []string{b, s.failed[2].Name}))
	testenv.Must(analysis.Memo(ctx, "too-curt", "short, or cold?"))
	testenv.Must(analysis.Merge(ctx, "TOO CURT", "insult"))
	equal(t, "merged", []string{"insult 3"}, s.counts())
	equal(t, "memo", "short, or cold?", s.analysis().Codes()[0].Memos[0].Text)

	testenv.Must(analysis.Split(ctx, "insult", "too curt", []string{a}))
	testenv.Must(analysis.Detach(ctx, "insult", []string{c}))
	equal(t, "split", []string{"insult 1", "too-curt 1"}, s.counts())
	testenv.Must(analysis.Merge(ctx, "insult", "slur"))
	testenv.Must(analysis.Merge(ctx, "slur", "insult"))
	equal(t, "renamed and back", []string{"insult 1", "too-curt 1"}, s.counts())
	equal(t, "events", 8, len(testenv.Must(s.analysis().History(""))))

	refused(t, errorOf(analysis.Split(ctx, "insult", "other", []string{a})), "does not have the code")
	refused(t, errorOf(analysis.Merge(ctx, "insult", "Insult")), "both names")
	refused(t, errorOf(analysis.Detach(ctx, "insolt", []string{b})), `did you mean "insult"`)
	refused(t, errorOf(analysis.Attach(ctx, "../..", []string{b})), "cannot name a code")

	s.fail(s.failed[1], "a better note")
	equal(t, "after a new note", []string{"insult 1", "too-curt 1"}, s.counts())
	s.review(s.failed[1], review.Answer{Verdict: evidence.ReviewPass})
	equal(t, "after a PASS", 2, len(testenv.Must(s.analysis().Incidents(ctx, failure.Query{}))))
}

func TestDiscoveryNeverReadsTheTestSplit(t *testing.T) {
	s, ctx := newShop(t, config), t.Context()
	held := s.fail(s.held[0], "rude")
	reads := len(testenv.Must(s.store.TestReads(ctx)))
	analysis := s.analysis()
	equal(t, "judged incidents", len(s.failed), len(testenv.Must(analysis.Incidents(ctx, failure.Query{Judged: true}))))
	equal(t, "notes", len(s.failed), testenv.Must(analysis.Suggest(ctx, failure.SuggestOptions{})).Notes)
	refused(t, errorOf(analysis.Attach(ctx, "rude", []string{held})), "not an incident")
	testenv.Must(analysis.Attach(ctx, "rude", []string{s.failed[0].TraceID.Short()}))
	testenv.Must(analysis.Define(ctx, failure.Definition{Name: "m", Title: "t", Definition: "d", Codes: []string{"rude"}}))
	testenv.Must(s.analysis().Overview(ctx))
	equal(t, "reads of test", reads, len(testenv.Must(s.store.TestReads(ctx))))
}

func TestOverview(t *testing.T) {
	s, ctx := newShop(t, config), t.Context()
	for i, code := range []string{"x", "x", "y", "x", "y"} {
		id := s.fail(s.failed[i], "note")
		testenv.Must(s.analysis().Attach(ctx, code, []string{id}))
	}
	for i, reason := range []string{"ledger is missing", "audio only", "the ledger was missing"} {
		s.review(s.failed[5+i], review.Answer{Verdict: evidence.NotJudgeable, Note: reason})
	}
	o := testenv.Must(s.analysis().Overview(ctx))
	equal(t, "saturation", failure.Saturation{Codes: []int{1, 1, 2, 2, 2, 2, 2, 2}, SinceNew: 2}, o.Saturation)
	equal(t, "onset", failure.Onset{Steps: []failure.Bin{{Name: "2", Incidents: 5}}, Kinds: []failure.Bin{{Name: "assistant", Incidents: 5}}}, o.Onset)
	gaps := s.analysis().Gaps()
	equal(t, "gaps", []any{2, 2, "audio only"}, []any{len(gaps), len(gaps[0].Reviews), gaps[1].Reason})
}

func TestSavedCodesReachAnotherCheckoutAndMemosCanBeForgotten(t *testing.T) {
	s, ctx := newShop(t, config), t.Context()
	analysis, id := s.analysis(), s.failed[0].TraceID.Short()
	testenv.Must(analysis.Attach(ctx, "insult", []string{id}))
	testenv.Must(analysis.Memo(ctx, id, "private words"))
	testenv.Must(analysis.Suggest(ctx, failure.SuggestOptions{}))
	testenv.Must(label.Save(ctx, sampling.NewStore(s.store, nil), s.dir, true, failure.Saved))
	memos := func(st *store.Store) (texts []string) {
		for _, e := range testenv.Must(testenv.Must(failure.Open(ctx, s.project(), sampling.NewStore(st, nil))).History("")) {
			if e.Text != "" {
				texts = append(texts, e.Text)
			}
		}
		return texts
	}
	checkout := func() *shop {
		other := newShop(t, config)
		testenv.Must(0, label.Load(ctx, other.store, s.dir, failure.Saved))
		return other
	}
	other := checkout()
	equal(t, "codes", []string{"insult 1"}, other.counts())
	equal(t, "memos", []string{"private words"}, memos(other.store))

	testenv.Must(maintenance.Forget(ctx, s.project(), s.store, testenv.Must(maintenance.Choose(ctx, s.project(), s.store, maintenance.Choice{Names: []string{s.failed[0].Name}})), "asked"))
	equal(t, "memos here", nil, memos(s.store))
	equal(t, "memos saved", nil, memos(checkout().store))
	equal(t, "suggestions", 0, len(testenv.Must(s.analysis().Waiting(ctx))))
	equal(t, "codes", nil, s.counts())
}
