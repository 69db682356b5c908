package model

import (
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// numberedAnswer begins the form of reply that a judge of several questions asks for.
const numberedAnswer = `{"question": `

var numberedQuestion = regexp.MustCompile(`(?m)^Question (\d+): `)

// answerEach answers a judge's numbered questions as if each had been asked alone,
// so that one script serves both ways of asking. It is false for any other prompt.
// A rule that fails, refuses or numbers its own reply settles the whole call.
func (f *Fake) answerEach(c conversation) (whole Rule, reply string, ok bool) {
	form := strings.LastIndex(c.prompt, numberedAnswer)
	if form < 0 {
		return whole, "", false
	}
	head, questions := c.prompt[:form], c.prompt[form:]
	found := numberedQuestion.FindAllStringSubmatchIndex(questions, -1)
	if found == nil {
		return whole, "", false
	}
	head += questions[:found[0][0]]
	lines, end := make([]string, len(found)), len(questions)
	asked := make([]string, len(found))
	for i, at := range slices.Backward(found) {
		asked[i], end = head+"Question: "+questions[at[1]:end], at[0]
	}
	for i, at := range found {
		c.prompt, c.last = asked[i], asked[i]
		rule, text := f.follow(c)
		if rule.Status != 0 || rule.Refusal != "" || strings.Contains(text, `"question"`) {
			return rule, text, true
		}
		if members, isObject := strings.CutPrefix(text, "{"); isObject && jsontext.Value(text).IsValid() {
			text = numberedAnswer + questions[at[2]:at[3]] + ", " + members
		}
		lines[i], whole.Delay = text, max(whole.Delay, rule.Delay)
	}
	return whole, strings.Join(lines, "\n"), true
}
