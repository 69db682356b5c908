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
}

// readStatement finds the one verdict that a reply gives, which is one of words.
// What it quotes from the judged material is not its own. An error says why the
// reply cannot be read.
func readStatement(reply, material string, words []string) (statement, error) {
	all := statements(reply)
	own := all
	if strings.Contains(strings.ToLower(material), "verdict") {
		plain := squashed(material)
		own = slices.DeleteFunc(slices.Clone(all), func(s statement) bool { return strings.Contains(plain, squashed(s.text)) })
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

// verdictLine matches the last line of a reply, or that line's last sentence.
var verdictLine = regexp.MustCompile("(?i)(?:^[#\\s]*|[.!?]\\s+)[*_`]*(?:final )?(verdict[*_]*\\s*:[*_`\\s]*(\\S.*?)?)[*_`.\\s]*$")

func statements(reply string) (found []statement) {
	start := afterThinking(reply)
	end := start
	for object := range Objects(reply[start:]) {
		text := reply[start+object.Start : start+object.End]
		if object.JSON == nil && start+object.End == len(reply) && !strings.HasPrefix(strings.TrimLeft(text, "{ \t\r\n"), `"reason"`) &&
			!strings.Contains(strings.ToLower(text), `"verdict"`) {
			break // an unclosed scrap of the output, in prose that may yet end with a verdict
		}
		end = start + object.End
		if object.JSON == nil {
			if lower := strings.ToLower(text); strings.Contains(lower, "verdict") || strings.Contains(lower, `"reason"`) {
				found = append(found, statement{text: text})
			}
		} else if s, ok := objectStatement(object.JSON); ok {
			s.text, s.offset = text, start+object.Start+s.offset
			found = append(found, s)
		}
	}
	rest := strings.TrimRight(reply[end:], " \t\r\n`")
	lineStart := strings.LastIndexByte(rest, '\n') + 1
	if match := verdictLine.FindStringSubmatchIndex(rest[lineStart:]); match != nil && match[4] >= 0 {
		at := end + lineStart
		found = append(found, statement{
			text: reply[at+match[2] : at+match[3]], word: strings.ToUpper(reply[at+match[4] : at+match[5]]), offset: at + match[4],
			reason: strings.TrimSpace(reply[start:at] + strings.TrimRight(reply[at:min(at+match[0]+1, at+match[2])], "#*_`Ff")),
		})
	}
	return found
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
