package llm

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// wireLogprobs holds either shape: Content, or the lists of the older
// completions API that some servers still send.
type wireLogprobs struct {
	Content []wireToken `json:"content"`

	Tokens        []string              `json:"tokens,omitempty"`
	TokenLogprobs []*float64            `json:"token_logprobs,omitempty"`
	TopLogprobs   []map[string]*float64 `json:"top_logprobs,omitempty"`
}

type wireToken struct {
	Token   string   `json:"token"`
	Logprob *float64 `json:"logprob"`
	// Bytes is exact where Token cannot be, as for half a character.
	Bytes []uint16          `json:"bytes,omitempty"`
	Top   []wireAlternative `json:"top_logprobs"`
}

type wireAlternative struct {
	Token string `json:"token"`
	// Logprob is null on servers that have minus infinity to write.
	Logprob *float64 `json:"logprob"`
}

func (t wireToken) alternatives() []Alternative {
	var alternatives []Alternative
	for _, a := range t.Top {
		if a.Logprob != nil {
			alternatives = append(slices.Grow(alternatives, len(t.Top)-len(alternatives)), Alternative{a.Token, *a.Logprob})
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
		if i >= len(w.TopLogprobs) {
			continue
		}
		for _, other := range slices.Sorted(maps.Keys(w.TopLogprobs[i])) {
			tokens[i].Top = append(tokens[i].Top, wireAlternative{other, w.TopLogprobs[i][other]})
		}
	}
	return tokens
}

// readTokens places a reply's logprobs on its text. They may also cover
// reasoning before the text and a stop token after it, which are left out.
func readTokens(logprobs []byte, text string) []Token {
	var wire wireLogprobs
	if len(logprobs) == 0 || text == "" || json.Unmarshal(logprobs, &wire, lenient) != nil {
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
			tokens = append(tokens, Token{Text: text[from:to], Offset: from, Logprob: *token.Logprob, Alternatives: token.alternatives()})
		}
		from = to
	}
	return tokens
}
