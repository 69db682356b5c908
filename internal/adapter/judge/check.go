package judge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/celltype"
	"github.com/assay-eval/assay/internal/text/tmpl"
)

// exact returns a check, for the builder to identify. The detail follows the
// check's key in its name. An error from test means that the evidence cannot
// decide the matter, and gives UNKNOWN.
func exact(detail string, needs evidence.Fields, test func(evidence.View) (evidence.Verdict, error)) *Adapter {
	return &Adapter{
		Name: detail, Versioned: true, Exact: true, needs: needs,
		decide: func(_ context.Context, _ evidence.Criterion, view evidence.View) (evidence.Verdict, error) {
			verdict, err := test(view)
			if _, apparatus := errors.AsType[*evidence.ApparatusError](err); err != nil && !apparatus {
				return unknown("%v", err), nil
			}
			return verdict, err
		},
	}
}

// compiles validates a check that needs nothing from a project, by building it.
func compiles(check kind) error {
	_, err := check.build(context.Background(), nil)
	return err
}

// reading returns the parts given, and requires what some operands name.
func reading(parts evidence.Field, operands ...*operand) evidence.Fields {
	needs := evidence.Fields{Reads: parts}
	for _, o := range operands {
		if o != nil {
			needs.Requires |= o.needs.Reads
			needs.Metadata = append(needs.Metadata, o.needs.Metadata...)
		}
	}
	return needs
}

// operand is a value in a check, which may name the item's fields.
type operand struct {
	source evidence.Value
	// template is nil for a constant.
	template *tmpl.JSON
	needs    evidence.Fields
}

func newOperand(source evidence.Value) (*operand, error) {
	o := &operand{source: source}
	if !strings.Contains(source.String(), "{{") {
		return o, tmpl.RefuseJinjaAboutCase(source.String())
	}
	var err error
	if o.template, err = tmpl.ParseJSON(source); err != nil {
		return nil, err
	}
	o.needs, err = tmpl.Needs(o.template.Variables())
	return o, err
}

// newNeedle returns an operand that stands for text to look for.
func newNeedle(source evidence.Value) (*operand, error) {
	if list := members(source); len(list) == 0 || slices.ContainsFunc(list, isEmpty) {
		return nil, errors.New("the text to look for is empty: give some, or use length to check for an empty output")
	}
	for _, needle := range members(source) {
		if err := checkNeedle(needle); err != nil {
			return nil, err
		}
	}
	return newOperand(source)
}

func (o *operand) value(view evidence.View) (evidence.Value, error) {
	if o.template == nil {
		return o.source, nil
	}
	if lacking := view.Lacks(evidence.Fields{Requires: o.needs.Reads}); len(lacking) > 0 {
		return evidence.Value{}, fmt.Errorf("missing evidence: %s", strings.Join(lacking, ", "))
	}
	return o.template.Render(viewVars(view, o.needs))
}

// choices returns the value, or the members of a list, without blank ones. To
// have none left is an error, since all text contains the empty text.
func (o *operand) choices(view evidence.View) ([]evidence.Value, error) {
	value, err := o.value(view)
	if err != nil {
		return nil, err
	}
	list := members(value)
	if o.template == nil {
		return list, nil
	}
	list = slices.DeleteFunc(list, isEmpty)
	if len(list) == 0 {
		return nil, fmt.Errorf("%s is empty for this item", show(o.source))
	}
	return list, nil
}

// accepts reports whether a JSON value is the one wanted. A list is a value like
// any other, unless it is the item's list of references.
func (o *operand) accepts(want, got evidence.Value) bool {
	if o.template == nil {
		return want == got
	}
	if o.needs.Reads == evidence.FieldReference && o.source.IsText() {
		return celltype.Spells(want, got) || slices.ContainsFunc(members(want), func(one evidence.Value) bool { return celltype.Spells(one, got) })
	}
	return celltype.Spells(want, got)
}

// members returns the members of a list, or else the value alone, if present.
func members(value evidence.Value) []evidence.Value {
	if value.IsZero() {
		return nil
	}
	var list []evidence.Value
	if !value.IsText() && json.Unmarshal(value.JSON(), &list) == nil {
		return list
	}
	return []evidence.Value{value}
}

func isBlank(value evidence.Value) bool { return strings.TrimSpace(value.String()) == "" }

// isEmpty is true of a blank value, and of a list that holds nothing else.
func isEmpty(value evidence.Value) bool {
	return !slices.ContainsFunc(members(value), func(member evidence.Value) bool { return !isBlank(member) })
}
