package web_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/dev/testenv"
)

func TestALabellerIsToldThatTheQuestionWasEdited(t *testing.T) {
	t.Parallel()
	const config = `
datasets:
  orders: {path: cases.jsonl}
models:
  small: {provider: fake, script: [{reply: An answer.}]}
arms:
  bot: {model: small, prompt: '{{input}}'}
criteria:
  correct: {question: Is it right?}
`
	s := newSite(t, map[string]string{"assay.yaml": config, "cases.jsonl": testenv.Lines(3, `{"input": "Where is parcel %d?"}`)})
	s.assay("eval")
	holds(t, s.act("/label/bot/next", url.Values{}), `"reworded":false`)

	testenv.WriteFiles(t, s.dir, map[string]string{"assay.yaml": strings.Replace(config, "right?", "right?, guidance: Be strict.", 1)})
	b := newBrowser(s)
	b.open("/label/bot")
	b.see("Answers here stay with the old wording")
}
