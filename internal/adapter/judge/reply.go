package judge

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
)

// statement is a place where a reply gives, or quotes, a verdict.
type statement struct {
	// text is the whole object or line.
	text string
	// word is the verdict in capitals, or "" if it is malformed.
	word string
	// offset is that of the word in the reply.
	offset int
	reason string
	// isObject is false for a line.
	isObject bool
}

// readStatement finds the one verdict that a reply gives, which is one of words.
// What it quotes from the judged material is not its own. An error says why the
// reply cannot be read.
func readStatement(reply, material string, words []string) (statement, error) {
	return chooseStatement(statements(reply), material, words)
}

// chooseStatement is [readStatement] for the statements that a reply makes on one question.
func chooseStatement(all []statement, material string, words []string) (statement, error) {
	own := all
	if plain := squashed(material); strings.Contains(plain, "verdict") {
		own = slices.DeleteFunc(slices.Clone(all), func(s statement) bool { return s.isQuotation(plain) })
	}
	switch {
	case len(all) == 0:
		return statement{}, errors.New("the judge's reply holds no verdict")
	case len(own) == 0:
		return statement{}, errors.New("the only verdict in the judge's reply is also in the judged text")
	}
	chosen := own[len(own)-1]
	// The last word counts even if it looks quoted: the model may have said the same.
	for _, other := range append(own, all[len(all)-1]) {
		if !slices.Contains(words, other.word) {
			return statement{}, errors.New("the judge's reply is malformed: its verdict must be one of " + strings.Join(words, ", "))
		}
		if other.word != chosen.word {
			return statement{}, errors.New("the judge's reply holds verdicts that disagree")
		}
	}
	return chosen, nil
}

// isQuotation reports whether a statement comes from the material, which is
// squashed. An object may have had its keys reordered.
func (s statement) isQuotation(material string) bool {
	quotes := func(text string) bool { return strings.Contains(material, squashed(text)) }
	return quotes(s.text) || s.isObject && s.reason != "" && quotes(`"verdict":"`+s.word+`"`) && quotes(`"`+s.reason+`"`)
}

// verdictLine matches the last line of a reply, or that line's last sentence.
// It captures the marks before the statement, the statement, and its word.
var verdictLine = regexp.MustCompile("(?i)(?:^|[.!?]\\s)([#*_`\\s]*(?:final )?)(verdict[*_]*\\s*:[*_`\\s]*(\\S.*?))[*_`.\\s]*$")

func statements(reply string) (found []statement) {
	start := afterThinking(reply)
	// prose is where the text after the last object starts.
	prose := start
	for object := range Objects(reply[start:]) {
		text := reply[start+object.Start : start+object.End]
		if object.JSON == nil {
			// Any other broken object is a scrap of the output, quoted in prose.
			if lower := strings.ToLower(text); strings.Contains(lower, `"verdict"`) || strings.Contains(lower, `"reason"`) {
				found = append(found, statement{text: text})
			}
			continue
		}
		prose = start + object.End
		if s, ok := objectStatement(object.JSON); ok {
			s.text, s.offset, s.isObject = text, start+object.Start+s.offset, true
			if !standsApart(reply[prose:]) {
				s.word = ""
			}
			found = append(found, s)
		}
	}
	rest := strings.TrimRight(reply[prose:], " \t\r\n`")
	line := strings.LastIndexByte(rest, '\n') + 1
	if m := verdictLine.FindStringSubmatchIndex(rest[line:]); m != nil {
		at := prose + line
		found = append(found, statement{
			text: reply[at+m[4] : at+m[5]], word: strings.ToUpper(reply[at+m[6] : at+m[7]]), offset: at + m[6],
			reason: strings.TrimSpace(reply[start : at+m[2]]),
		})
	}
	return found
}

// standsApart reports whether an object, given what follows it, is an answer
// and not part of a sentence that goes on.
func standsApart(after string) bool {
	return after == "" || !strings.ContainsRune(",;'\"", rune(after[0]))
}

// objectStatement reads the verdict and reason of a valid object, and no member's members.
func objectStatement(object jsontext.Value) (s statement, ok bool) {
	dec := jsontext.NewDecoder(bytes.NewBuffer(object), jsontext.AllowInvalidUTF8(true))
	_, _ = dec.ReadToken() // the object is valid, so no read fails
	for dec.PeekKind() == '"' {
		token, _ := dec.ReadToken()
		name := strings.ToLower(token.String())
		raw, _ := dec.ReadValue()
		value, _ := evidence.ParseValue(raw)
		switch {
		case name == "verdict" && ok:
			s.word = "" // given twice, in different letter case
		case name == "verdict":
			ok, s.word = true, strings.ToUpper(strings.TrimSpace(value.String()))
			s.offset = int(dec.InputOffset()) - len(bytes.TrimLeft(raw, `" `))
		case name == "reason":
			s.reason = value.String()
		}
	}
	return s, ok
}
