package model

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// wireLogprobs holds either shape: Content, or the lists of the older
// completions API that some servers still send.
type wireLogprobs struct {
	Content []wireToken `json:"content"`

	Tokens        []string         `json:"tokens,omitempty"`
	TokenLogprobs []*float64       `json:"token_logprobs,omitempty"`
	TopLogprobs   []jsontext.Value `json:"top_logprobs,omitempty"`
}

type wireToken struct {
	Token   string   `json:"token"`
	Logprob *float64 `json:"logprob"`
	// Bytes is exact where Token cannot be, as for half a character.
	Bytes []uint16       `json:"bytes,omitempty"`
	Top   jsontext.Value `json:"top_logprobs,omitzero"`
}

type wireAlternative struct {
	Token string `json:"token"`
	// Logprob is null on servers that have minus infinity to write.
	Logprob *float64 `json:"logprob"`
}

// Alternatives returns the likeliest tokens at this place, likeliest first, and
// usually with this one among them.
func (t Token) Alternatives() []Alternative {
	var listed []wireAlternative
	if json.Unmarshal(t.top, &listed, lenient) != nil {
		var byText map[string]*float64              // the older shape
		_ = json.Unmarshal(t.top, &byText, lenient) // any other shape gives none
		listed = nil
		for _, text := range slices.Sorted(maps.Keys(byText)) {
			listed = append(listed, wireAlternative{text, byText[text]})
		}
	}
	var alternatives []Alternative
	for _, a := range listed {
		if a.Logprob != nil {
			alternatives = append(alternatives, Alternative{a.Token, *a.Logprob})
		}
	}
	slices.SortStableFunc(alternatives, func(a, b Alternative) int { return cmp.Compare(b.Logprob, a.Logprob) })
	return alternatives
}

func (t wireToken) text() string {
	if len(t.Bytes) == 0 {
		return t.Token
	}
	raw := make([]byte, len(t.Bytes))
	for i, b := range t.Bytes {
		raw[i] = byte(b & 0xff)
	}
	return string(raw)
}

func (w wireLogprobs) tokens() []wireToken {
	if len(w.Content) > 0 || len(w.Tokens) != len(w.TokenLogprobs) {
		return w.Content
	}
	tokens := make([]wireToken, len(w.Tokens))
	for i, text := range w.Tokens {
		tokens[i] = wireToken{Token: text, Logprob: w.TokenLogprobs[i]}
		if i < len(w.TopLogprobs) {
			tokens[i].Top = w.TopLogprobs[i]
		}
	}
	return tokens
}

// readTokens places a reply's logprobs on its text. They may also cover
// reasoning before the text and a stop token after it, which are left out.
func readTokens(wire *wireLogprobs, text string) []Token {
	if wire == nil || text == "" {
		return nil
	}
	all := wire.tokens()
	var spelled strings.Builder
	ends := make([]int, len(all))
	for i, token := range all {
		spelled.WriteString(token.text())
		ends[i] = spelled.Len()
	}
	start := strings.LastIndex(spelled.String(), text)
	if start < 0 {
		return nil
	}
	var tokens []Token
	from := 0
	for i, token := range all {
		to := min(max(ends[i]-start, 0), len(text))
		if from < to && token.Logprob != nil {
			tokens = append(tokens, Token{Text: text[from:to], Offset: from, Logprob: *token.Logprob, top: token.Top})
		}
		from = to
	}
	return tokens
}
