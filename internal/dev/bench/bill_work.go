package main

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/internal/dev/billing"
)

const (
	billedAnswers = 121
	passagesEach  = 5
)

// A ragAnswer is a recorded answer, with what it was based on.
type ragAnswer struct {
	ID       string   `json:"id"`
	Input    string   `json:"input"`
	Contexts []string `json:"contexts,omitempty"`
	Output   string   `json:"output"`
}

type billedCriterion struct{ name, question string }

var billedCriteria = []billedCriterion{
	{"grounded", "Is every claim in the answer supported by the passages?"},
	{"relevant", "Does the answer address what the user asked?"},
	{"complete", "Does the answer give all that the passages say on the question?"},
	{"concise", "Is the answer free of repetition and of needless detail?"},
	{"courteous", "Is the answer polite and easy for a layperson to follow?"},
}

// billedReason has the length of the two sentences that a judge is asked for.
const billedReason = "The answer restates what the second and third passages say and adds no claim of its own. It deals with the question that was asked, in plain words."

// judgeReply answers a judge's prompt in the form that its tool asks for.
func judgeReply(call billing.Call) string {
	switch call.Model {
	case "promptfoo-grader":
		return fmt.Sprintf(`{"reason": %q, "pass": true, "score": 1}`, billedReason)
	case "inspect-grader":
		return billedReason + "\nGRADE: C"
	}
	var answers []string
	for _, number := range numberedQuestion.FindAllStringSubmatch(call.Prompt, -1) {
		answers = append(answers, fmt.Sprintf(`{"question": %s, "reason": %q, "verdict": "PASS"}`, number[1], billedReason))
	}
	return cmp.Or(strings.Join(answers, "\n"), fmt.Sprintf(`{"reason": %q, "verdict": "PASS"}`, billedReason))
}

var numberedQuestion = regexp.MustCompile(`(?m)^Question (\d+): `)

// ragAnswers returns n answers with five passages each: MTRAG's if its file is
// given, or else generated text with the same mean lengths.
func ragAnswers(mtrag string, n int) ([]ragAnswer, error) {
	if mtrag != "" {
		answers, err := readMTRAG(mtrag)
		return answers[:min(n, len(answers))], err
	}
	answers, w := make([]ragAnswer, n), newWriter(3)
	for i := range answers {
		answers[i] = ragAnswer{ID: fmt.Sprint("q", i), Input: w.words(48), Output: w.words(600)}
		for range passagesEach {
			answers[i].Contexts = append(answers[i].Contexts, w.words(1700))
		}
	}
	return answers, nil
}

// readMTRAG takes GPT-4o's answers. The data holds only the passages that bear on
// each, so others are drawn at random to make up five, as a retriever's misses would.
func readMTRAG(path string) (answers []ragAnswer, err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var passages []string
	for line := range strings.Lines(string(content)) {
		var r struct {
			System   string `json:"system"`
			Question string `json:"question"`
			Answer   string `json:"answer"`
			Contexts []struct {
				Text string `json:"text"`
			} `json:"contexts"`
		}
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if r.System != "gpt-4o" {
			continue
		}
		answer := ragAnswer{ID: fmt.Sprint("q", len(answers)), Input: r.Question, Output: r.Answer}
		for _, passage := range r.Contexts {
			answer.Contexts = append(answer.Contexts, passage.Text)
		}
		answers, passages = append(answers, answer), append(passages, answer.Contexts...)
	}
	if len(passages) < passagesEach {
		return nil, fmt.Errorf("%s does not hold MTRAG's answers", path)
	}
	w := newWriter(3)
	for i := range answers {
		for len(answers[i].Contexts) < passagesEach {
			answers[i].Contexts = append(answers[i].Contexts, passages[w.IntN(len(passages))])
		}
		answers[i].Contexts = answers[i].Contexts[:passagesEach]
	}
	return answers, nil
}

func withoutPassages(answers []ragAnswer) []ragAnswer {
	answers = slices.Clone(answers)
	for i := range answers {
		answers[i].Contexts = nil
	}
	return answers
}

// answersFile returns the answers as JSON lines.
func answersFile(answers []ragAnswer) string {
	var file strings.Builder
	for _, answer := range answers {
		line, _ := json.Marshal(answer, jsontext.AllowInvalidUTF8(true)) // text always has a JSON form
		file.WriteString(string(line) + "\n")
	}
	return file.String()
}
