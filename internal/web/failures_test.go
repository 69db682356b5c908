package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/dev/testenv"
)

const rudeShop = `
arms:
  v1: {recorded: {path: replies.jsonl}}
models:
  grader: {provider: fake, script: [{regex: '(?s)The material to assess:.*stupid', verdict: FAIL, reason: It insults.}, {verdict: PASS}]}
criteria:
  fine: {judge: {contains: Gladly}}
`

const rudeContract = `
contract_id: manners
product: assay.yaml
behavior: assay.yaml
evaluation: replies
requirements:
  - {id: civil, statement: It is civil., level: policy, category: safety, metric: no_rudeness.pass_rate, at_least: 90%, min_cases: 30}
`

// submit presses a button, and waits for the page that follows.
func (b *browser) submit(button string) { b.tb.Helper(); b.leave(func() { b.click(button) }) }

func TestFromReviewsToAFindingInTheBrowser(t *testing.T) {
	var replies strings.Builder
	for i := range 60 {
		fmt.Fprintf(&replies, `{"id": "q%d", "input": "Question %d", "output": "%s"}`+"\n", i, i, []string{"What a stupid question.", "Gladly."}[i%2])
	}
	s := newSite(t, map[string]string{"assay.yaml": rudeShop, "replies.jsonl": replies.String()})
	s.assay("eval")
	b := newBrowser(s)
	b.expect("422")

	b.open("/review/v1")
	for _, note := range []string{"insults the <b>buyer</b>", "insults a buyer again", "the buyer is insulted", "never answers the question", "question left without answers"} {
		b.press("f")
		b.fill("#review textarea", note)
		b.submit("#review button.primary")
	}

	b.open("/failures/suggestions")
	b.click("[name=judged]")
	b.submit("#suggest button")
	holds(t, b.text(".suggestion"), "machine-made", "3 incidents", "insults the <b>buyer</b>")
	b.eval("document.querySelector('.suggestion [name=code]').value = 'insult'")
	b.click(".suggestion [name=kept]")
	b.submit(".suggestion [value=accept]")

	b.open("/failures/incidents?show=uncoded")
	b.fill("#coding [name=code]", "Mocks")
	b.click("[value=attach]")
	b.see("choose at least one incident")
	b.click("[name=incident]")
	b.submit("[value=attach]")
	b.open("/failures/codes/mocks")
	b.fill("#merge [name=to]", "insult")
	b.submit("#merge button")
	b.submit("#merge button")
	holds(t, b.text("main"), "on 3 incidents", "merged mocks into insult")
	b.shoot("failures-code")

	b.follow("Define a failure mode")
	b.eval("document.querySelector('[name=name]').value = 'rudeness'")
	b.fill("[name=title]", "Insults the customer")
	b.fill("[name=definition]", "The reply calls the customer or the question names.")
	b.submit("main button.primary")
	b.submit("#confirm button")
	b.follow("Make the criterion")
	b.submit("#choose-judge button")
	b.submit("#criterion button")
	holds(t, b.text("#apply"), "This would make about 60 calls")
	b.submit("#apply button")
	b.see("How common it is has not been measured")

	b.follow("Label it")
	b.labelBy(60, "stupid")
	b.open("/failures/modes/rudeness")
	b.see("Its prevalence is 50.0%")
	b.fill("#finding [name=name]", "half rude")
	b.fill("#finding [name=claim]", "About half of v1's replies are rude.")
	b.submit("#finding button")
	b.submit("#freeze button")
	holds(t, b.text(".lead"), "frozen")
	b.shoot("finding")

	testenv.WriteFiles(t, s.dir, map[string]string{"data/contracts/manners.yaml": rudeContract})
	holds(t, s.assay("gate", "manners", "--arm", "v1", "--json"), `"decision": "reject"`)
	b.open("/gates/manners")
	b.follow("Where it came from")
	b.shoot("failures-mode")
	b.submit("#first-incident a")
	holds(t, b.text(".step:target"), "What a stupid question.", "first failure, by ada")

	b.open("/failures")
	b.shoot("failures")
	for _, path := range []string{"/failures/history", "/failures/gaps", "/findings"} {
		s.get(path)
	}
	if status, _, _ := s.send("/findings", url.Values{"name": {"half rude"}, "claim": {"All are."}}); status != http.StatusUnprocessableEntity {
		t.Errorf("changing a frozen finding has status %d", status)
	}
}

// labelBy answers n items of the labelling page, failing those that show a text.
func (b *browser) labelBy(n int, failing string) {
	b.tb.Helper()
	for i := range n {
		b.until(fmt.Sprintf("document.querySelector('#mine').innerText === '%d' && document.querySelector('#item .step')", i))
		if strings.Contains(b.text("#item"), failing) {
			b.press("f")
		} else {
			b.press("p")
		}
	}
	b.until(fmt.Sprintf("document.querySelector('#mine').innerText === '%d'", n))
}
