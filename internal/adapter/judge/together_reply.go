package judge

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
)

// readAnswers reads the reply to numbered questions. An answer that is missing or
// cannot be read is UNKNOWN, and the others stand, even if the reply was cut short.
func readAnswers(reply model.Reply, asked prompt, questions int) ([]evidence.Verdict, error) {
	unfinished := Unfinished(reply)
	if errors.Is(unfinished, errEmptyReply) {
		return nil, unfinished
	}
	found := make([][]statement, questions)
	if reply.Stop != model.Refusal {
		found = numberedStatements(reply.Text, questions)
	}
	verdicts := make([]evidence.Verdict, questions)
	for i := range verdicts {
		said, err := chooseStatement(found[i], asked.material, verdictWords)
		if err != nil {
			verdicts[i] = unreadable(reply, cmp.Or(unfinished, err))
		} else {
			verdicts[i] = said.verdict(reply, asked)
		}
	}
	return verdicts, nil
}

var (
	objectStart = regexp.MustCompile(`\{\s*"`)
	// numberFirst matches the start of an answer, which may be broken further on.
	numberFirst = regexp.MustCompile(`^\{\s*"(?i:question)"\s*:\s*"?(\d{1,4})\b`)
	// numberAsName matches what precedes an answer that is a member named by its number.
	numberAsName = regexp.MustCompile(`"(?i:question)?[ _]?(\d{1,4})"\s*:\s*$`)
)

// numberedStatements returns what a reply says on each question. An answer is never
// placed by its position, as one that was left out would shift the rest.
func numberedStatements(reply string, questions int) [][]statement {
	found := make([][]statement, questions)
	// An object that is no answer is searched in its turn. The bound keeps the time linear.
	searches := 4*questions + 16
	for at := afterThinking(reply); searches > 0; {
		next := objectStart.FindStringIndex(reply[at:])
		if next == nil {
			break
		}
		before, start := reply[at:at+next[0]], at+next[0]
		object := throughClosingBrace(reply[start:])
		s, isAnswer := statement{}, false
		if object.IsValid(jsontext.AllowInvalidUTF8(true)) {
			s, isAnswer = objectStatement(object)
		}
		var number int
		if isAnswer {
			at = start + len(object)
			s.text, s.offset, s.isObject = reply[start:at], start+s.offset, true
			number = numberOf(object, before, questions)
		} else {
			at, searches = start+1, searches-1
			// The statement has no word, so that its question is not settled by a quotation.
			s.text, _, _ = strings.Cut(reply[start:], "\n")
			number = firstNumber(numberFirst, s.text)
		}
		if number == 0 {
			return make([][]statement, questions) // counted from 0, every answer may be to the next question
		}
		if number >= 1 && number <= questions {
			found[number-1] = append(found[number-1], s)
		}
	}
	if questions == 1 && found[0] == nil {
		found[0] = statements(reply)
	}
	return found
}

const noNumber = -1

// numberOf returns the question that a valid object answers, or noNumber.
func numberOf(object jsontext.Value, before string, questions int) int {
	var answer struct {
		Question evidence.Value `json:"question"`
	}
	// What does not decode names no question.
	_ = json.Unmarshal(object, &answer, json.MatchCaseInsensitiveNames(true), jsontext.AllowInvalidUTF8(true))
	if number, err := strconv.Atoi(strings.TrimSpace(answer.Question.String())); err == nil {
		return number
	}
	if questions == 1 {
		return noNumber // it is read as any reply to one question is
	}
	return firstNumber(numberAsName, before)
}

// firstNumber returns the digits that a pattern captures, or noNumber.
func firstNumber(pattern *regexp.Regexp, text string) int {
	match := pattern.FindStringSubmatch(text)
	if match == nil {
		return noNumber
	}
	number, _ := strconv.Atoi(match[1]) // they are at most four
	return number
}
