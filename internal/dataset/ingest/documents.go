package ingest

import (
	"slices"
	"strings"
	"unicode"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/text/celltype"
)

func parseDocuments(v evidence.Value) ([]evidence.Document, error) {
	list, err := members(v)
	if err != nil {
		return nil, err
	}
	return model.Documents(list)
}

// parseRetrieved also reads IDs that are typed with commas between them.
func parseRetrieved(v evidence.Value) ([]evidence.Document, error) {
	isPhrase := func(text string) bool { return strings.ContainsFunc(text, unicode.IsSpace) }
	documents, err := parseDocuments(v)
	if words := celltype.SplitList(v.String()); err == nil && celltype.Unpacked(v).IsText() && !slices.ContainsFunc(words, isPhrase) {
		documents = documents[:0]
		for _, word := range words {
			documents = append(documents, evidence.Document{Text: word})
		}
	}
	return model.Identified(documents), err
}
