package project

import (
	"errors"
	"strings"

	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// Basis says what the product should do, for reviews of whole cases.
type Basis struct {
	Text  string   `json:"text,omitempty" jsonschema:"What the product should and should not do. An edit starts a new version, with no reviews."`
	File  string   `json:"file,omitempty" jsonschema:"A file that holds the text."`
	Needs []string `json:"needs,omitempty" jsonschema:"Evidence without which a trace is NOT JUDGEABLE, such as capture or observed.balance."`
}

func (b Basis) validate() error {
	_, err := judge.ParseNeeds(b.Needs)
	err = yamlfile.At(err, "needs")
	if (strings.TrimSpace(b.Text) == "") == (b.File == "") {
		err = errors.Join(err, errors.New("say what the product should do, with either text or file"))
	}
	return err
}
