package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/tmpl/loose"
)

// parseDocuments reads texts, or objects under the keys that retrieval libraries use.
func parseDocuments(v evidence.Value) ([]evidence.Document, error) {
	list, err := members(v)
	if err != nil {
		return nil, err
	}
	var documents []evidence.Document
	for i, member := range list {
		document, err := parseDocument(member)
		if err != nil {
			return nil, fmt.Errorf("document %d: %w", i+1, err)
		}
		documents = append(documents, document)
	}
	return documents, nil
}

func parseDocument(v evidence.Value) (evidence.Document, error) {
	if v.IsZero() || isList(v) {
		return evidence.Document{}, fmt.Errorf(`%.60s is not a document: write text, or {"id": ..., "text": ...}`, v.JSON())
	}
	if !isObject(v) {
		return evidence.Document{Text: v.String()}, nil
	}
	var keys map[string]evidence.Value
	if err := json.Unmarshal(v.JSON(), &keys); err != nil {
		return evidence.Document{}, err
	}
	document := evidence.Document{
		ID:   cmp.Or(keys["id"], keys["document_id"], keys["doc_id"]).String(),
		Text: cmp.Or(keys["text"], keys["content"], keys["page_content"]).String(),
	}
	if !keys["score"].IsZero() {
		score, err := parseFloat(keys["score"])
		if err != nil {
			return document, fmt.Errorf("score: %w", err)
		}
		document.Score = &score
	}
	if document.ID == "" && document.Text == "" {
		return document, errors.New(`it has neither "text" nor "id": rename its keys, or pick the texts with a path such as $.docs[*].body`)
	}
	return document, nil
}

// parseRetrieved also takes a text of one word for the document's ID, which is
// what the retrieval metrics need.
func parseRetrieved(v evidence.Value) ([]evidence.Document, error) {
	isPhrase := func(text string) bool { return strings.ContainsFunc(text, unicode.IsSpace) }
	documents, err := parseDocuments(v)
	if words := loose.SplitList(v.String()); err == nil && structured(v).IsText() && !slices.ContainsFunc(words, isPhrase) {
		documents = documents[:0]
		for _, word := range words {
			documents = append(documents, evidence.Document{Text: word})
		}
	}
	for i, document := range documents {
		if document.ID == "" && !isPhrase(document.Text) {
			documents[i].ID = document.Text
		}
	}
	return documents, err
}
