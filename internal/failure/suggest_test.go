package failure_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/store"
)

const analysts = `models:
  analyst:
    provider: fake
    price: {input: 1000, output: 1000}
    script:
      - {contains: Propose a code, reply: 'Here: {"codes": [{"name": "Mocks the user", "description": "It is unkind."}, {"name": "unused"}]}'}
      - {reply: '{"notes": {"1": 1, "2": 1, "3": 1, "4": 0, "5": 9, "6": 1}}'}
  chatty: {provider: fake, script: [{reply: I cannot tell.}]}
`

func noted(t *testing.T) *shop {
	s := newShop(t, strings.Replace(config, "models:\n", analysts, 1))
	for i, note := range []string{"insults the buyer", "insults a buyer again", "the buyer is insulted", "wrong total price", "total price is wrong, too high", "price total off"} {
		s.fail(s.failed[i], note)
	}
	return s
}

func TestSuggestionsWaitForAPerson(t *testing.T) {
	s, ctx := noted(t), t.Context()
	made := testenv.Must(s.analysis().Suggest(ctx, failure.SuggestOptions{})).Suggestions
	equal(t, "sizes", []int{len(s.failed) - 6, 3, 3}, []int{len(made[0].Members), len(made[1].Members), len(made[2].Members)})
	equal(t, "codes before", nil, s.counts())

	testenv.Must(s.analysis().Accept(ctx, made[0].ID, "judged", []string{made[0].Members[0].Incident}))
	testenv.Must(s.analysis().Dismiss(ctx, made[1].ID))
	equal(t, "codes after", []string{fmt.Sprint("judged ", len(s.failed)-7)}, s.counts())
	equal(t, "origin", "word vectors", s.analysis().Codes()[0].Suggested)
	equal(t, "waiting", 1, len(testenv.Must(s.analysis().Waiting(ctx))))
	refused(t, errorOf(s.analysis().Accept(ctx, made[1].ID, "", nil)), "is waiting")
}

func TestModelsAreCappedAndCached(t *testing.T) {
	s := noted(t)
	for name, c := range map[string]struct {
		options failure.SuggestOptions
		calls   int64
	}{
		"chat":       {failure.SuggestOptions{Chat: "analyst", ReviewsOnly: true}, 2},
		"embeddings": {failure.SuggestOptions{Embedder: "analyst", ReviewsOnly: true}, 1},
	} {
		const tooLittle = 0.001
		if _, err := s.suggestBy(c.options, tooLittle); !errors.Is(err, call.ErrBudget) {
			t.Errorf("%s under a cap: %v", name, err)
		}
		first, again := testenv.Must(s.suggestBy(c.options, 0)), testenv.Must(s.suggestBy(c.options, tooLittle))
		equal(t, name+": calls", []int64{c.calls, 0}, []int64{first.Usage.Calls, again.Usage.Calls})
		equal(t, name+": from the cache", first.Suggestions, again.Suggestions)
		if name == "chat" {
			equal(t, "the model's codes", []any{1, "mocks-the-user", 2}, []any{len(first.Suggestions), first.Suggestions[0].Code, first.LeftOut})
		}
	}
	refused(t, errorOf(s.suggestBy(failure.SuggestOptions{Chat: "chatty"}, 0)), "did not reply in the form")
}

// suggestBy has a model suggest codes, under a cap unless that is 0.
func (s *shop) suggestBy(o failure.SuggestOptions, maxCostUSD float64) (failure.Suggestions, error) {
	o.Runner = testenv.Must(runner.New(s.project(), s.store, runner.Options{MaxCostUSD: maxCostUSD}))
	suggestions, err := s.analysis().Suggest(s.t.Context(), o)
	return suggestions, errors.Join(err, o.Runner.Close())
}

// BenchmarkSuggest20000 reads a judge's reasons from the store, groups them and keeps the result.
func BenchmarkSuggest20000(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	var rows strings.Builder
	for i := range 33_600 { // three fifths are train or dev
		theme := random.IntN(20)
		fmt.Fprintf(&rows, `{"input": "q%d", "output": "`, i)
		for range 12 {
			n := []int{theme*30 + random.IntN(30), 1000 + random.IntN(8000)}[random.IntN(2)]
			rows.WriteString(strings.Map(func(digit rune) rune { return 'k' + digit - '0' }, fmt.Sprintf("%04d", n)) + " ")
		}
		rows.WriteString("\"}\n")
	}
	s := &shop{t: b, dir: testenv.WriteFiles(b, b.TempDir(), map[string]string{
		project.FileName: "arms: {v1: {recorded: {path: rows.jsonl}}}\ncriteria: {right: {judge: {equals: nothing}}}", "rows.jsonl": rows.String(),
	})}
	s.store = testenv.Must(store.OpenSQLite(b.Context(), s.dir))
	defer s.store.Close()
	s.evaluate(s.project())
	for b.Loop() {
		made := testenv.Must(s.analysis().Suggest(b.Context(), failure.SuggestOptions{}))
		b.ReportMetric(float64(made.Notes), "notes")
		b.ReportMetric(float64(len(made.Suggestions)), "groups")
	}
}
