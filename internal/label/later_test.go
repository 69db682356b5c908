package label_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
)

// pleasing is right on 30% of cases and always passes. Its first outputs are reworded.
func pleasing(reworded int) func(int) row {
	return func(i int) row {
		r := row{right: i%10 < 3, first: true, wording: " now"}
		if i < reworded {
			r.wording = " again"
		}
		return r
	}
}

func (w *workbench) labelPairs(a, b store.Run, n int) {
	q := testenv.Must(label.Open(w.t.Context(), sampling.NewStore(w.store, nil), label.Options{Run: a, Versus: &b}))
	testenv.Must(q.AnswerBy(w.t.Context(), label.Request{By: rule, N: n}, byPrefix))
}

func TestSavedLabelsCountForATableThatIsInNoStore(t *testing.T) {
	w, ctx := newWorkbench(t), t.Context()
	alpha, beta := w.eval("alpha", 300, usual), w.eval("beta", 300, pleasing(0))
	w.label(alpha, 60)
	w.labelPairs(alpha, beta, 100)
	stored := w.table(alpha)
	want := testenv.Must(sampling.LabelledPairs(ctx, w.store, stored, w.table(beta), "correct"))
	testenv.Must(label.Save(ctx, sampling.NewStore(w.store, nil), w.dir, false))

	fresh := newWorkbench(t)
	column := *stored.Criteria[0]
	file := results.NewTable(store.Run{Manifest: alpha.Manifest}, slices.Clone(stored.Rows), []*results.CriterionColumn{&column}, nil)
	testenv.Check(t, sampling.AddLaterLabels(ctx, fresh.store, file))
	if column.Sample != stored.Criteria[0].Sample {
		t.Error("an empty store took away the file's own sample")
	}
	column.Sample, column.Labels = nil, nil
	testenv.Check(t, label.Load(ctx, fresh.store, w.dir))
	testenv.Check(t, sampling.AddLaterLabels(ctx, fresh.store, file))
	if !reflect.DeepEqual(column.Sample, stored.Criteria[0].Sample) {
		t.Errorf("the sample is %+v, want %+v", column.Sample, stored.Criteria[0].Sample)
	}
	got := testenv.Must(sampling.LabelledPairs(ctx, fresh.store, file, fresh.table(fresh.eval("beta", 300, pleasing(0))), "correct"))
	if want == nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the pairs are %+v, want %+v", got, want)
	}
}
