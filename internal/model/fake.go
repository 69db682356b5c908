package model

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
)

// Fake is a scripted model. As an [net/http.Handler] it serves OpenAI's chat
// completions and embeddings and Anthropic's messages, under any path prefix.
//
// Where no rule gives an answer it echoes the last message, except that a
// judge's prompt gets the verdict UNKNOWN: an echo could quote a PASS.
type Fake struct {
	rules    []Rule
	patterns []*regexp.Regexp

	mu    sync.Mutex
	calls int
	used  []int
	turns map[turnKey]int
}

// turnKey counts how often a rule with several replies has met a prompt.
type turnKey struct {
	rule   int
	prompt evidence.ID
}

// NewFake returns a model that follows a script, which may be empty.
func NewFake(script []Rule) (*Fake, error) {
	f := &Fake{rules: script, patterns: make([]*regexp.Regexp, len(script)), used: make([]int, len(script)), turns: map[turnKey]int{}}
	for i, rule := range script {
		if err := rule.validate(); err != nil {
			return nil, fmt.Errorf("rule %d: %w", i+1, err)
		}
		if rule.Regex != "" {
			f.patterns[i] = regexp.MustCompile(rule.Regex)
		}
	}
	return f, nil
}

// Calls returns the number of chat requests that it has read.
func (f *Fake) Calls() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.calls
}

// conversation is a request as rules see it.
type conversation struct {
	steps []evidence.Step
	// prompt is the text of all the steps, and last that of the last with any.
	prompt, last string
	wantsVerdict bool
}

func newConversation(steps []evidence.Step, schema string) conversation {
	c := conversation{steps: steps}
	texts := make([]string, len(steps))
	for i, step := range steps {
		texts[i], c.last = step.Text, cmp.Or(step.Text, c.last)
	}
	c.prompt = strings.Join(texts, "\n")
	c.wantsVerdict = strings.Contains(schema, `"verdict"`) || strings.Contains(c.prompt, `"verdict"`) ||
		strings.Contains(c.prompt, "PASS") && strings.Contains(c.prompt, "FAIL")
	return c
}

// hasCalled reports whether a tool was called since the user last spoke.
func (c conversation) hasCalled(tool string) bool {
	for _, step := range slices.Backward(c.steps) {
		if step.Kind == evidence.StepUser {
			break
		}
		if step.Kind == evidence.StepToolCall && step.Name == tool {
			return true
		}
	}
	return false
}

// answer returns the rule that settles a call, or the zero Rule, and the text to give.
func (f *Fake) answer(c conversation) (Rule, string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.calls++
	if rule, text, ok := f.answerEach(c); ok {
		return rule, text
	}
	return f.follow(c)
}

// follow returns the first rule that applies, or the zero Rule, and the text to give.
func (f *Fake) follow(c conversation) (Rule, string) {
	for i, rule := range f.rules {
		applies := strings.Contains(c.prompt, rule.Contains) && strings.Contains(c.last, rule.Last) &&
			(f.patterns[i] == nil || f.patterns[i].MatchString(c.prompt)) &&
			(rule.Times == 0 || f.used[i] < rule.Times) && (rule.ToolCall == nil || !c.hasCalled(rule.ToolCall.Name))
		if !applies {
			continue
		}
		f.used[i]++
		if len(rule.Replies) == 0 {
			return rule, rule.text(c)
		}
		key := turnKey{i, evidence.HashBytes([]byte(c.prompt))}
		f.turns[key]++
		return rule, rule.Replies[(f.turns[key]-1)%len(rule.Replies)]
	}
	return Rule{}, Rule{}.text(c)
}

func (r Rule) text(c conversation) string {
	switch {
	case r.Reply != nil:
		return *r.Reply
	case r.Verdict != "":
		return verdictJSON(cmp.Or(r.Reason, "The fake model's script says so."), r.outcome())
	case r.Status != 0:
		return "The fake model's script fails this call."
	case r.Refusal != "", r.ToolCall != nil:
		return r.Refusal
	case c.wantsVerdict:
		return verdictJSON("No rule in the fake model's script gives a verdict for this prompt.", evidence.Unknown)
	}
	return c.last
}

func verdictJSON(reason string, outcome evidence.Outcome) string {
	encoded, _ := json.Marshal(struct { // text always has a JSON form
		Reason  string `json:"reason"`
		Verdict string `json:"verdict"`
	}{reason, outcome.String()}, lenient)
	return string(encoded)
}
