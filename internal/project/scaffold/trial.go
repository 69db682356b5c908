package scaffold

import (
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// repairs are what a trial reading showed that the project needs.
type repairs struct {
	// skipsEmptyInputs leaves out the rows that have no input.
	skipsEmptyInputs bool
	// fillsInputs keeps those rows, since they were graded.
	fillsInputs bool
	// fillsOutputs reads an absent output as an empty one.
	fillsOutputs bool
	// plain lists the columns that the reader would take for a slip.
	plain []*column
	// quotesReference is set if some output has its reference in it.
	quotesReference bool
}

// mappedField is one entry under fields.
type mappedField struct {
	Name   string
	Column ingest.Column
}

// mapping lists the fields that the project names. Output is left out for a wide file.
func (l *layout) mapping() (mapped []mappedField) {
	if l.input != nil {
		mapped = append(mapped, mappedField{"input", l.inputColumn()})
	}
	switch {
	case l.lacksOutputs:
		mapped = append(mapped, mappedField{"output", ingest.Column{Expr: `"(not recorded)"`}})
	case l.fillsOutputs && l.valuesOf(l.output).Expr == "":
		mapped = append(mapped, mappedField{"output", ingest.Column{Expr: l.output.variable + ` ?? ""`}})
	case l.output != nil:
		mapped = append(mapped, mappedField{"output", l.valuesOf(l.output)})
	}
	for _, field := range otherFields {
		if c := l.fields[field]; c != nil && field == "reference" {
			mapped = append(mapped, mappedField{field, l.valuesOf(c)})
		} else if c != nil && c.name != field {
			mapped = append(mapped, mappedField{field, ingest.Column{Name: c.name}})
		}
	}
	return mapped
}

func (l *layout) inputColumn() ingest.Column {
	switch {
	case l.scope != nil:
		return ingest.Column{Expr: fmt.Sprintf(`string(%s) + " " + string(%s)`, l.scope.variable, l.input.variable)}
	case l.fillsInputs:
		return ingest.Column{Expr: l.input.variable + ` ?? "(no input)"`}
	}
	return ingest.Column{Name: l.input.name}
}

// metadata lists the columns that must not be read as the fields that they are named like.
func (l *layout) metadata() (names []string) {
	for _, c := range l.columns {
		if c.parent == nil && c.parts == nil && (!l.givesField(c) && isFilled(c) && ingest.IsField(c.name) || slices.Contains(l.plain, c)) {
			names = append(names, c.name)
		}
	}
	return names
}

func (l *layout) givesField(c *column) bool {
	return c == l.input && l.inputColumn().Expr == "" || c == l.output && !l.fillsOutputs ||
		slices.ContainsFunc(otherFields, func(field string) bool { return l.fields[field] == c }) ||
		slices.ContainsFunc(l.wide, func(system wideSystem) bool { return system.output == c })
}

// givesResult reports whether a column is read as part of what came of a case.
func (l *layout) givesResult(c *column) bool {
	return slices.Contains([]*column{l.output, l.fields["retrieved"], l.fields["repeat"], l.fields["latency_ms"]}, c) ||
		slices.ContainsFunc(l.wide, func(system wideSystem) bool { return system.output == c })
}

// where joins an arm's own filter, which may be empty, to the file's.
func (l *layout) where(filter string) string {
	switch {
	case !l.skipsEmptyInputs:
		return filter
	case filter == "":
		return l.input.variable + " != nil"
	}
	return filter + " && " + l.input.variable + " != nil"
}

func (l *layout) verdictColumn(c *column) ingest.Column {
	if expr := l.verdicts[c].expr; expr != "" {
		return ingest.Column{Expr: expr}
	}
	return ingest.Column{Name: c.name}
}

// settle reads the file as the project would, and changes the layout until every row
// can be read. It fails if the fault is in no column that the project can do without.
func (l *layout) settle(dir string) error {
	for {
		err := l.try(dir)
		if err == nil || !l.repair(err) {
			return err
		}
	}
}

func (l *layout) try(dir string) error {
	if len(l.wide) == 0 {
		return l.tryRows(dir, l.mapping(), "")
	}
	for _, system := range l.wide {
		mapped := append(l.mapping(), mappedField{"output", l.valuesOf(system.output)})
		if err := l.tryRows(dir, mapped, system.filter(l.rows)); err != nil {
			return err
		}
	}
	return nil
}

func (l *layout) tryRows(dir string, mapped []mappedField, filter string) error {
	spec := ingest.RecordedSpec{Source: l.source, Sampling: evidence.Handpicked, Labels: map[string]ingest.Column{}}
	spec.Metadata, spec.Where = l.metadata(), l.where(filter)
	columns := map[string]ingest.Column{}
	for _, field := range mapped {
		columns[field.Name] = field.Column
	}
	written, err := evidence.ValueOf(columns)
	if err != nil {
		return err
	}
	if err := yamlfile.DecodeValue(written, &spec.Fields); err != nil {
		return err
	}
	for _, c := range l.criteria {
		if c.labels != nil {
			spec.Labels[c.name] = l.verdictColumn(c.labels)
		}
	}
	if !l.recorded() {
		return l.checkRows(ingest.Items(dir, ingest.DatasetSpec{Source: spec.Source}))
	}
	if err := l.checkRows(ingest.Recorded(dir, spec)); err != nil {
		return err
	}
	// The project also reads the rows as cases alone. A column of results is then unmapped, and may be taken for a slip.
	if !slices.ContainsFunc(l.columns, func(c *column) bool {
		return l.givesResult(c) && !ingest.IsField(c.name) && ingest.LooksLikeField(c.name)
	}) {
		return nil
	}
	cases := ingest.DatasetSpec{Source: spec.Source}
	cases.WholeConversations = cases.Fields.Output.IsZero()
	f := &cases.Fields
	for _, result := range []*ingest.Column{&f.Output, &f.Retrieved, &f.Repeat, &f.LatencyMS} {
		*result = ingest.Column{}
	}
	return l.checkRows(ingest.Items(dir, cases))
}

func (l *layout) checkRows(rows iter.Seq2[ingest.Row, error]) error {
	cases := map[string]evidence.ID{}
	for row, err := range rows {
		if err != nil {
			return err
		}
		if err := checkExpectations(row.Item.Expect); err != nil {
			return &ingest.FieldError{Field: "expect", Err: err}
		}
		l.quotesReference = l.quotesReference || quotesReference(row)
		if !row.HasCase || row.Item.Name == "" {
			continue
		}
		id := row.Item.Case.ID()
		if earlier, seen := cases[row.Item.Name]; seen && earlier != id {
			return &ingest.FieldError{Field: "id", Err: fmt.Errorf("%.40q is on different cases", row.Item.Name)}
		}
		cases[row.Item.Name] = id
	}
	return nil
}

func quotesReference(row ingest.Row) bool {
	steps, reference := row.Execution.Trace.Steps, row.Item.Reference
	if len(steps) == 0 || reference.IsZero() {
		return false
	}
	answers, isList := reference.Any().([]any)
	if !isList {
		answers = []any{reference.String()}
	}
	output := strings.ToLower(steps[len(steps)-1].Text)
	return slices.ContainsFunc(answers, func(answer any) bool { return strings.Contains(output, strings.ToLower(fmt.Sprint(answer))) })
}

// checkExpectations fails those that a new project, which has no judge's model, cannot apply.
func checkExpectations(expect []evidence.Value) error {
	for _, source := range expect {
		var spec judge.Spec
		if err := yamlfile.DecodeValue(source, &spec); err != nil {
			return err
		}
		if err := spec.Validate(); err != nil {
			return err
		}
		if source.IsText() || needsModel.MatchString(source.String()) {
			return errors.New("it needs a judge or a model that is not yet declared")
		}
	}
	return nil
}

var needsModel = regexp.MustCompile(`"(rubric|model|builtin|similar)":`)

// repair reports whether it made a change that may remove the fault.
func (l *layout) repair(err error) bool {
	fault, ok := errors.AsType[*ingest.FieldError](err)
	if !ok {
		return false
	}
	lacksValues := func(c *column) bool { return c != nil && c.variable != "" && c.filled < l.rows }
	switch c := l.fields[fault.Field]; {
	case fault.Field == "input" && !l.skipsEmptyInputs && !l.fillsInputs && lacksValues(l.input):
		l.fillsInputs = l.gradesRowsWithoutInput()
		l.skipsEmptyInputs = !l.fillsInputs
	case fault.Field == "output" && !l.fillsOutputs && lacksValues(l.output):
		l.fillsOutputs = true
	case l.keepPlain(fault):
	case c != nil && fault.Field != "messages":
		delete(l.fields, fault.Field)
		l.taken[c], l.leftOut[c] = false, fmt.Sprintf("it cannot be read as %s: %.60v", fault.Field, fault.Err)
		l.plain = append(l.plain, c)
	default:
		return false
	}
	return true
}

// keepPlain lists as metadata the columns that the reader may have objected to, and
// reports whether there were any left.
func (l *layout) keepPlain(fault *ingest.FieldError) bool {
	before := len(l.plain)
	named, isSlip := errors.AsType[*ingest.ColumnError](fault)
	for _, c := range l.columns {
		mayHoldChecks := fault.Field == "expect" && !isSlip && (ingest.LooksLikeField(c.name) || c.lists+c.objects > 0)
		isNamed := isSlip && named.Column == c.name
		isSuspect := !l.givesField(c) && (mayHoldChecks || isNamed) || l.givesResult(c) && isNamed
		if c.parent == nil && c.parts == nil && isSuspect && !slices.Contains(l.plain, c) {
			l.plain = append(l.plain, c)
		}
	}
	return len(l.plain) > before
}
