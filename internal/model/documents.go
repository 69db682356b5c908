package model

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/celltype"
)

// Documents reads texts, or objects under the keys that retrieval libraries use.
func Documents(list []evidence.Value) ([]evidence.Document, error) {
	var documents []evidence.Document
	for i, member := range list {
		document, err := readDocument(member)
		if err != nil {
			return nil, fmt.Errorf("document %d: %w", i+1, err)
		}
		documents = append(documents, document)
	}
	return documents, nil
}

func readDocument(v evidence.Value) (evidence.Document, error) {
	if v.IsZero() || !v.IsText() && strings.HasPrefix(v.String(), "[") {
		return evidence.Document{}, fmt.Errorf(`%.60s is not a document: write text, or {"id": ..., "text": ...}`, v.JSON())
	}
	if v.IsText() || !strings.HasPrefix(v.String(), "{") {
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
		score, err := celltype.Number(keys["score"].String())
		if err != nil {
			return document, fmt.Errorf("score: %w", err)
		}
		document.Score = new(celltype.Float(score))
	}
	if document.ID == "" && document.Text == "" {
		return document, errors.New(`it has neither "text" nor "id": rename its keys, or pick the texts with a path such as $.docs[*].body`)
	}
	return document, nil
}

// Identified takes a text of one word for its document's ID, which is what the
// retrieval metrics need.
func Identified(retrieved []evidence.Document) []evidence.Document {
	for i, document := range retrieved {
		if document.ID == "" && !strings.ContainsFunc(document.Text, unicode.IsSpace) {
			retrieved[i].ID = document.Text
		}
	}
	return retrieved
}
