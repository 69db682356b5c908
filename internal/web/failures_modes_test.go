package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/dev/testenv"
)

const modelessShop = `
arms:
  v1: {recorded: {path: replies.jsonl}}
criteria:
  fine: {judge: {contains: Gladly}}
`

const fineContract = `
contract_id: release
product: replies.jsonl
behavior: replies.jsonl
evaluation: replies
requirements:
  - {id: fine, statement: It is glad., level: outcome, category: correctness, metric: fine.pass_rate, at_least: 10%, min_cases: 10}
`

// newModelessShop has 60 replies and no model. Every other reply is rude, in one of two ways.
func newModelessShop(t *testing.T) *site {
	t.Helper()
	var replies strings.Builder
	for i := range 60 {
		reply := []string{"What a stupid question.", "Gladly.", "Stupid. Go away.", "Gladly."}[i%4]
		fmt.Fprintf(&replies, `{"id": "q%d", "input": "Question %d", "output": %q}`+"\n", i, i, reply)
	}
	s := newSite(t, map[string]string{"assay.yaml": modelessShop, "replies.jsonl": replies.String(), "data/contracts/release.yaml": fineContract})
	s.assay("eval")
	return s
}

// retype replaces what a field holds.
func (b *browser) retype(selector, text string) {
	b.tb.Helper()
	b.eval(fmt.Sprintf("document.querySelector(%q).value = %q", selector, text))
}

// values lists those of the inputs that match a selector.
func (b *browser) values(selector string) []string {
	b.tb.Helper()
	return strings.Fields(b.eval(fmt.Sprintf("[...document.querySelectorAll(%q)].map((e) => e.value).join(' ')", selector)))
}

func TestThePagesAloneLeadToAJudgedCriterion(t *testing.T) {
	s := newModelessShop(t)
	s.assay("contract", "freeze", "release")
	b := newBrowser(s)
	b.expect("422")

	b.open("/")
	b.follow("Failures")
	b.follow("Start from the judges' reasons")
	b.submit("#suggest button")
	b.shoot("suggestions")
	b.retype(".suggestion [name=code]", "rude")
	b.submit(".suggestion [value=accept]")
	b.shoot("suggestion-accepted")
	b.follow("Define a failure mode")
	b.fill("[name=title]", "Insults the customer")
	b.fill("[name=definition]", "The reply calls the customer or the question names.")
	b.submit("#define button")
	b.submit("#confirm button")
	b.follow("Make the criterion")
	b.shoot("criterion-choice")

	b.submit("#choose-judge button")
	holds(t, b.text("[role=alert]"), "needs some text")
	b.retype("[name=check]", "never-matches")
	b.retype("[name=text]", "(stupid")
	b.submit("#choose-judge button")
	holds(t, b.text("[role=alert]"), "cannot judge the criterion")
	b.click("[value=labels]")
	b.submit("#choose-judge button")
	holds(t, b.text("#criterion"), "Nothing will judge this criterion")
	b.follow("Choose again")
	b.click("[value=check]")
	b.retype("[name=check]", "never-says")
	b.retype("[name=text]", "stupid")
	b.submit("#choose-judge button")
	holds(t, b.text("#criterion"), "never says “stupid”", "The frozen contract release will refuse to gate", "assay contract freeze release --reason")
	b.shoot("criterion-changes")
	if s.read("assay.yaml") != modelessShop {
		t.Errorf("the project was edited before the button was pressed:\n%s", s.read("assay.yaml"))
	}

	b.submit("#criterion button")
	holds(t, b.text("#apply"), "no calls")
	b.shoot("criterion-apply")
	b.submit("#apply button")
	holds(t, b.text(".lead"), "Its prevalence is 50.0%")
	b.shoot("criterion-judged")
	_, _, refusal := runAssay(s.dir, "gate", "release", "--arm", "v1")
	holds(t, refusal, "drifted")
	s.assay("contract", "freeze", "release", "--reason", "adds a criterion")
	holds(t, s.assay("gate", "release", "--arm", "v1", "--json"), `"decision": "accept"`)

	b.fill("#finding [name=name]", "half")
	b.fill("#finding [name=claim]", "Half are rude.")
	b.fill("#finding [name=uncertainty]", "The cases are made up.")
	b.submit("#finding button")
	b.click("main details:has(form) > summary")
	b.retype("[name=uncertainty]", "")
	b.submit("details form button")
	lacks(t, s.read("data/findings/half.yaml"), "uncertainty", "made up")
}

func TestAModeFollowsItsEvidenceInTheBrowser(t *testing.T) {
	s := newModelessShop(t)
	b := newBrowser(s)
	b.expect("422")
	b.open("/failures/incidents?show=judged")
	failed := b.values("[name=incident]")
	for i, incident := range failed {
		note := []string{"insults the buyer", "the buyer is insulted"}[min(i/4, 1)]
		s.assay("review", "add", "v1", incident, "fail", "--step", "2", "--note", note)
	}

	// A row stands for every incident with its note.
	b.open("/failures/suggestions")
	b.submit("#suggest button")
	b.eval(fmt.Sprintf("document.querySelector('[name=kept][value~=%q]').click()", failed[len(failed)-1]))
	b.retype(".suggestion [name=code]", "rude")
	b.submit(".suggestion [value=accept]")
	holds(t, b.text(".next-step"), "rude recurs in 4 incidents")

	s.assay("failures", "define", "rude", "--code", "rude", "--title", "Rude", "--definition", "It insults.", "--example", failed[0], "--example", failed[1])
	const page, file = "/failures/modes/rude", "data/failure-modes/rude.yaml"
	confirmAfter := func(change string) {
		t.Helper()
		b.open(page)
		holds(t, b.text("#changes"), change)
		b.submit("#confirm button")
		holds(t, b.text(".lead"), "confirmed")
	}
	s.assay("failures", "confirm", "rude")
	s.assay("review", "add", "v1", failed[0], "pass")
	confirmAfter("its review no longer fails it")
	b.open("/failures/codes/rude")
	b.click(fmt.Sprintf("[type=checkbox][value=%q]", failed[1]))
	b.submit("[value=detach]")
	confirmAfter("no longer has one of the mode's codes")
	lacks(t, s.read(file), failed[0], failed[1])
	holds(t, s.read(file), failed[2], failed[3])

	// Enter only asks.
	s.assay("failures", "code", "curt", failed[4], failed[5])
	b.open("/failures/codes/curt")
	b.fill("#merge [name=to]", "rude")
	b.leave(func() { b.press("\r") })
	b.press("\r")
	holds(t, b.text("#merge"), "2 incidents move to rude", "becomes a draft")
	holds(t, s.assay("failures", "codes"), "curt")
	b.shoot("merge")
	b.submit("#merge button")
	confirmAfter("brought in the incidents of curt")
	s.assay("failures", "merge", "rude", "insult")
	b.open(page)
	holds(t, b.text(".lead"), "confirmed, version 4")

	b.follow("Edit")
	b.shoot("mode-edit")
	b.click("[name=code]:checked")
	b.click("#define button")
	b.see("choose at least one code")
	b.click("[name=code]")
	b.click("[name=example]:checked")
	b.click("#define button")
	b.see("at least 2 examples")
	b.click(fmt.Sprintf("[name=example][value=%q]", failed[5]))
	contrasts := b.values("[name=contrast]:checked")
	b.click("[name=contrast]:checked")
	b.submit("#define button")
	holds(t, s.read(file), failed[3], failed[5], contrasts[1])
	lacks(t, s.read(file), failed[2], contrasts[0])
	s.assay("review", "add", "v1", contrasts[1], "fail", "--step", "2", "--note", "too glad")
	confirmAfter("has since been found to fail")
	lacks(t, s.read(file), contrasts[1])

	s.assay("failures", "cause", "rude", "--claim", "The prompt is brusque.", "--evidence", "A kind prompt stops it.")
	b.open(page)
	b.click("#cause summary")
	b.retype("[name=claim]", "The examples are brusque.")
	b.submit("[value=cause]")
	holds(t, s.read(file), "The examples are brusque.", "A kind prompt stops it.")
	b.click("#cause summary")
	b.submit("[value=remove-cause]")
	lacks(t, s.read(file), "root_cause")

	testenv.WriteFiles(t, s.dir, map[string]string{file: strings.Replace(s.read(file), "codes:", "cods:", 1)})
	b.expect("409")
	b.open(page)
	holds(t, b.text("main"), "rude.yaml:3", `did you mean "codes"`)
	b.shoot("mode-typo")
	if status, _, _ := s.send("/failures", nil); status != http.StatusConflict {
		t.Errorf("a typo in a mode's file has status %d", status)
	}
	s.get("/")
}
