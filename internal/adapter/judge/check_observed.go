package judge

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// Observed checks the last reading of a subject, or every reading.
type Observed struct {
	Subject string         `json:"subject" jsonschema:"The subject of the observation."`
	Path    string         `json:"path,omitempty" jsonschema:"A JSONPath to the part that equals is about."`
	Equals  evidence.Value `json:"equals,omitzero" jsonschema:"The value wanted."`
	Where   string         `json:"where,omitempty" jsonschema:"An expression that is true of the reading, such as value.balance >= 0."`
	Always  bool           `json:"always,omitzero" jsonschema:"Check every reading, not only the last."`
}

func (o *Observed) validate() error { return compiles(o) }

func (o *Observed) build(context.Context, *builder) (*Adapter, error) {
	if o.Subject == "" || o.Equals.IsZero() == (o.Where == "") || o.Where != "" && o.Path != "" {
		return nil, errors.New("give a subject, and either equals (with a path if you wish) or where")
	}
	needs, fault, err := o.compile()
	if err != nil {
		return nil, err
	}
	name := o.Subject + strings.TrimPrefix(o.Path, "$")
	return onPath(evidence.Activity{}, exact(name, needs.Union(reading(evidence.FieldObservations)), func(view evidence.View) (evidence.Verdict, error) {
		readings := slices.DeleteFunc(slices.Clone(view.Observations), func(r evidence.Observation) bool { return r.Subject != o.Subject })
		if len(readings) == 0 {
			return unknown("missing evidence: the observation %s", o.Subject), nil
		}
		if !o.Always {
			readings = readings[len(readings)-1:]
		}
		verdict := pass()
		for _, reading := range readings {
			if reading.Lost != "" {
				verdict = unknown("the observation %s was lost: %s", o.Subject, reading.Lost)
				continue
			}
			switch wrong, err := fault(reading.Value, view); {
			case err != nil:
				verdict = unknown("%v", err)
			case wrong != "" && reading.After == 0:
				return fail("at the start %s %s", name, wrong), nil
			case wrong != "":
				return failAt(reading.After, "leaves a state where %s %s", name, wrong), nil
			}
		}
		return verdict, nil
	})), nil
}

// compile returns a function that says what is wrong with a reading, or returns "".
func (o *Observed) compile() (evidence.Fields, func(evidence.Value, evidence.View) (string, error), error) {
	if o.Where == "" {
		test, err := newValueTest(cmp.Or(o.Path, "$"), o.Equals)
		return reading(0, test.want), test.fault, err
	}
	where, err := newCondition(o.Where, "value")
	if err != nil {
		return evidence.Fields{}, nil, yamlfile.At(err, "where")
	}
	return where.needs, func(value evidence.Value, view evidence.View) (string, error) {
		if ok, err := where.holds(view, value); ok || err != nil {
			return "", err
		}
		return "is " + show(value) + ": expected " + brief(o.Where), nil
	}, nil
}
