package evidence

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/norm"
)

// Case is a situation to exercise, as the application meets it. It holds
// nothing that would tell the application how it will be judged.
type Case struct {
	// Input is the first message: text, or an object.
	Input Value `json:"input,omitzero"`
	// Attachments go with the first message.
	Attachments []Attachment `json:"attachments,omitempty"`
	// History is the conversation before Input.
	History []Step `json:"history,omitempty"`
	// Contexts are documents given to the application.
	Contexts []Document `json:"contexts,omitempty"`
	// Fixtures describe the state that the execution starts from.
	Fixtures Value `json:"fixtures,omitzero"`
	// Participant continues the conversation after the first reply.
	Participant *Participant `json:"participant,omitempty"`
	// Source is a production trace's own ID, which makes it a case by itself.
	Source string `json:"source,omitempty"`
}

// Participant plays the user: by fixed Turns, and then adaptively if it has a
// Model, a Persona or a Goal. It names no code, because a dataset is only data: a
// function that plays the user belongs to the arm's environment.
type Participant struct {
	Turns   []string `json:"turns,omitempty"`
	Model   string   `json:"model,omitempty"`
	Persona string   `json:"persona,omitempty"`
	Goal    string   `json:"goal,omitempty"`
	// MaxTurns bounds the participant's messages, the first included.
	MaxTurns int `json:"max_turns,omitzero"`
}

// Document is a passage that was given to the application or retrieved by it.
type Document struct {
	ID    string   `json:"id,omitempty"`
	Text  string   `json:"text,omitempty"`
	Score *float64 `json:"score,omitempty"`
}

// Attachment is a file in a conversation. It is identified by the digest of
// its content, which is stored apart.
type Attachment struct {
	Name      string `json:"name,omitempty"`
	MediaType string `json:"media_type"`
	Digest    ID     `json:"digest"`
	// Content is present only while the file is on its way to or from the store.
	Content []byte `json:"-"`
}

// ID identifies the case. Text is taken in NFC with LF line ends, so the same
// case saved on another system is still the same case.
func (c Case) ID() ID { return caseID(Canonical(c)) }

func caseID(canonical []byte) ID {
	if bytes.Contains(canonical, []byte(`\r`)) || !norm.NFC.IsNormal(canonical) {
		canonical = normalizeStrings(canonical)
	}
	return hashCanonical("case", canonical)
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func normalizeStrings(canonical []byte) []byte {
	var out []byte
	dec := jsontext.NewDecoder(bytes.NewBuffer(canonical))
	for copied := int64(0); ; copied = dec.InputOffset() {
		token, err := dec.ReadToken()
		if err != nil {
			break // the input is valid, so this is its end
		}
		span := canonical[copied:dec.InputOffset()]
		if token.Kind() != '"' {
			out = append(out, span...)
			continue
		}
		out = append(out, span[:bytes.IndexByte(span, '"')]...)
		out, _ = jsontext.AppendQuote(out, norm.NFC.String(lineEnds.Replace(token.String())))
	}
	// Normalising may reorder keys. If it made two of them equal, the order stays.
	_ = canonicalize((*jsontext.Value)(&out))
	return out
}

// Item is a dataset row: a case, with what only the evaluation sees.
type Item struct {
	// Name is the row's own id column.
	Name string `json:"name,omitempty"`
	Case Case   `json:"case,omitzero"`
	// Reference is the right answer, or a list of acceptable ones.
	Reference Value `json:"reference,omitzero"`
	// Relevant grades documents by their ID.
	Relevant map[string]float64 `json:"relevant,omitempty"`
	// Expect holds the item's own checks and rubrics.
	Expect []Value `json:"expect,omitempty"`
	// Group joins items that are not independent into one cluster.
	Group string   `json:"group,omitempty"`
	Tags  []string `json:"tags,omitempty"`
	// Metadata holds the row's other columns.
	Metadata map[string]Value `json:"metadata,omitempty"`
}

// IDs returns the ID of the item and that of its case.
func (it Item) IDs() (item, of ID) {
	_, item, of = it.Encode()
	return item, of
}

// Encode returns the item's JSON, its ID and that of its case. The item's ID
// covers {"case": the case's ID, "rest": the item without its case}.
func (it Item) Encode() (body []byte, item, of ID) {
	// Each part is encoded once, and serves both the body and an ID.
	theCase := Canonical(it.Case)
	it.Case = Case{}
	rest := Canonical(it)
	of = caseID(theCase)
	item = hashCanonical("item", []byte(`{"case":"`+of.String()+`","rest":`), rest, []byte("}"))
	separator := []byte(",")
	if string(rest) == "{}" {
		separator = nil
	}
	return slices.Concat([]byte(`{"case":`), theCase, separator, rest[1:]), item, of
}

// GroupID identifies a group by its name. It is zero for no group.
func GroupID(group string) ID {
	if group == "" {
		return ID{}
	}
	return Hash("group", group)
}

// Kind is the shape of a dataset's items.
type Kind string

// The kinds of dataset.
const (
	SingleTurn Kind = "single_turn"
	RAG        Kind = "rag"
	Pairwise   Kind = "pairwise"
	Agent      Kind = "agent"
)
