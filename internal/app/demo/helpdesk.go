package demo

import (
	"context"
	"strings"
	"unicode"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// helpdesk is the application under test: it answers with the line of a help
// page that best matches the question.
type helpdesk struct {
	Help []string `json:"help"`
	// Plurals makes "helmet" match "helmets".
	Plurals  bool              `json:"plurals,omitzero"`
	Synonyms map[string]string `json:"synonyms,omitempty"`
}

func newHelpdesk(options evidence.Value) (evidence.Target, error) {
	var h helpdesk
	return &h, yamlfile.DecodeValue(options, &h)
}

// Open implements [evidence.Target].
func (h *helpdesk) Open(context.Context, evidence.Setup) (evidence.Session, error) { return h, nil }

// Close implements [evidence.Session].
func (h *helpdesk) Close() error { return nil }

// Send implements [evidence.Session]. Of equally good lines, the first wins.
func (h *helpdesk) Send(_ context.Context, message evidence.Message) ([]evidence.Step, error) {
	asked := keywords(message.Content.String(), h.Plurals)
	for word, meaning := range h.Synonyms {
		if asked[word] {
			asked[meaning] = true
		}
	}
	answer, best := "Sorry, I found nothing about that. Please write to the shop.", 0
	for _, line := range h.Help {
		if score := shared(asked, keywords(line, h.Plurals)); score > best {
			answer, best = line, score
		}
	}
	return []evidence.Step{{Kind: evidence.StepAssistant, Text: answer}}, nil
}

// keywords returns the words of a text that are long enough to carry meaning.
func keywords(text string, singular bool) map[string]bool {
	words := map[string]bool{}
	for _, word := range strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if len(word) <= 3 {
			continue
		}
		if singular {
			word = strings.TrimSuffix(word, "s")
		}
		words[word] = true
	}
	return words
}

func shared(a, b map[string]bool) (n int) {
	for word := range a {
		if b[word] {
			n++
		}
	}
	return n
}
