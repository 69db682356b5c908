package ingest

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/tabular"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// Validate checks the source without reading its file.
func (s Source) Validate() error {
	if s.Path == "" {
		return errors.New("path is missing: name the file to read")
	}
	var errs []error
	if _, err := s.format(); s.Format == "" {
		errs = append(errs, yamlfile.At(err, "path"))
	} else {
		errs = append(errs, yamlfile.At(err, "format"))
	}
	_, err := tabular.Text(strings.NewReader(""), s.Encoding)
	errs = append(errs, yamlfile.At(err, "encoding"))
	if s.Separator != "" {
		_, err := tabular.ParseSeparator(s.Separator)
		errs = append(errs, yamlfile.At(err, "separator"))
	}
	if format, _ := s.format(); s.RowsUnder != "" && !strings.HasPrefix(format, "json") {
		errs = append(errs, yamlfile.At(errors.New("only a JSON file has its rows under a key: remove this"), "rows_under"))
	}
	if format, err := s.format(); err == nil {
		errs = append(errs, yamlfile.At(tabular.CheckSheet(format, s.Sheet), "sheet"))
	}
	if s.HeaderRow < 0 {
		errs = append(errs, yamlfile.At(errors.New("rows are counted from 1"), "header_row"))
	}
	errs = append(errs, validateColumn(Column{Expr: s.Where}, "where"))
	for f, column := range s.Fields.columns() {
		errs = append(errs, validateColumn(column, "fields", fieldNames[f]))
	}
	return errors.Join(errs...)
}

// Validate checks the dataset without reading its file.
func (s DatasetSpec) Validate() error {
	return errors.Join(
		s.Source.Validate(),
		oneOf("kind", s.Kind, evidence.SingleTurn, evidence.RAG, evidence.Pairwise, evidence.Agent),
	)
}

// Validate checks the arm without reading its file.
func (s RecordedSpec) Validate() error {
	errs := []error{
		s.Source.Validate(),
		oneOf("sampling", s.Sampling, evidence.Random, evidence.Handpicked),
		oneOf("labelled_by", s.LabelledBy, evidence.ByPerson, evidence.ByModel, evidence.ByRule),
	}
	for _, criterion := range slices.Sorted(maps.Keys(s.Labels)) {
		column := s.Labels[criterion]
		if column.Name == "" && column.Expr == "" {
			errs = append(errs, yamlfile.At(errors.New("name the column that holds the labels, or write {expr: ...}"), "labels", criterion))
		}
		errs = append(errs, validateColumn(column, "labels", criterion))
	}
	return errors.Join(errs...)
}

func validateColumn(column Column, path ...string) error {
	if column.IsZero() {
		return nil
	}
	_, err := new(binder).getter(column, "")
	return yamlfile.At(err, path...)
}

// oneOf checks a key that may be left out.
func oneOf[T ~string](key string, value T, allowed ...T) error {
	if value == "" {
		return nil
	}
	return yamlfile.At(yamlfile.OneOf(value, allowed...), key)
}
