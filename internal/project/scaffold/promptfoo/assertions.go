package promptfoo

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/adapter/judge"
)

// assertion is one of a test's, ready to be made a judge.
type assertion struct {
	at *node
	// kind is the type without its not-.
	kind      string
	negated   bool
	value     *node
	threshold *float64
	weight    float64
	// transforms are applied to the output, in turn.
	transforms []*node
	// members are those of an assert-set. A test with a threshold is such a set.
	members []assertion
	// fault is why the assertion cannot be converted at all.
	fault error
}

func (c *converter) convertAssertions(each *testCase) {
	if each.unsound != nil {
		each.expect = []judge.Spec{undecided(each, each.unsound)}
		return
	}
	all := assertion{at: each.test, kind: "assert-set", weight: 1, threshold: each.test.get("threshold").number()}
	all.members = c.readAssertions(each.test.get("assert"), each)
	if len(all.members) == 0 {
		c.changed(each.test, "a test with no assertion is run, and has no verdict: promptfoo counts it as a pass")
		return
	}
	c.expect(all, each)
}

// expect adds to a case what an assertion requires.
func (c *converter) expect(a assertion, each *testCase) {
	if a.weight == 0 {
		c.changed(a.at, "an assertion of weight 0 is left out, since it cannot fail a test")
		return
	}
	if a.kind == "assert-set" && a.threshold == nil && a.fault == nil {
		for _, member := range a.members {
			c.expect(member, each)
		}
		return
	}
	spec, err := c.judgeOf(a, each)
	if err == nil {
		each.expect = append(each.expect, spec)
		return
	}
	if errors.Is(err, errNeedsBridge) {
		err = c.script(a, each)
	}
	if err != nil {
		c.notConverted(a.at, "%s: %v", cmp.Or(a.at.get("type").String(), "the test"), err)
		each.expect = append(each.expect, undecided(each, a.at))
	}
}

// undecided returns a check that is always UNKNOWN, for want of a column that names the line.
func undecided(each *testCase, at *node) judge.Spec {
	each.undecidable = true
	column := "not_converted_" + notInVariable.ReplaceAllString(at.Place.String(), "_")
	return judge.Spec{Inline: judge.Inline{Expr: new("metadata." + column + " == true")}}
}

func (c *converter) readAssertions(written *node, each *testCase) (assertions []assertion) {
	for _, entry := range written.list() {
		loaded, err := c.load(entry)
		if err != nil {
			assertions = append(assertions, assertion{at: entry, weight: 1, fault: err})
		}
		for _, one := range loaded.list() {
			assertions = append(assertions, c.readAssertion(one, each))
		}
	}
	return assertions
}

func (c *converter) readAssertion(written *node, each *testCase) assertion {
	a := assertion{at: written, threshold: written.get("threshold").number(), weight: *cmp.Or(written.get("weight").number(), new(1.0))}
	a.kind, a.negated = strings.CutPrefix(written.get("type").String(), "not-")
	if metric := written.get("metric"); metric != nil {
		c.changed(metric, "metric names are left out: a case has one verdict, and a criterion of your own can report one check apart")
	}
	for key := range written.members {
		if slices.Contains([]string{"contextTransform", "normalizeUnicode", "$ref"}, key) {
			a.fault = fmt.Errorf("its %s has no equal", key)
			return a
		}
	}
	c.strayKeys(written, "an assertion", "type value threshold weight metric provider rubricPrompt transform config assert")
	if a.kind == "g-eval" {
		a.threshold = cmp.Or(a.threshold, new(0.7))
	}
	if a.kind == "assert-set" {
		a.members = c.readAssertions(written.get("assert"), each)
		return a
	}
	if own := each.test.get("options", "transform"); own != nil && c.armTransform == nil {
		a.transforms = append(a.transforms, own)
	}
	if own := written.get("transform"); own != nil {
		a.transforms = append(a.transforms, own)
	}
	a.value, a.fault = c.valueOfAssertion(a, each.vars)
	return a
}

// valueOfAssertion reads or fills the value. The texts of an object are no templates.
func (c *converter) valueOfAssertion(a assertion, vars *node) (*node, error) {
	value := a.at.get("value")
	switch {
	case isFileReference(value):
		loaded, err := c.load(value)
		if err == nil && isFileReference(loaded) && a.kind != "javascript" && a.kind != "python" {
			err = errors.New("its value is computed by code")
		}
		return loaded, err
	case value.is(kindText):
		return renderAll(value, vars)
	case !value.is(kindList):
		return value, nil
	}
	filled := &node{Place: value.Place, kind: kindList}
	for _, item := range value.items {
		var err error
		if isFileReference(item) {
			item, err = c.load(item)
		} else if item.is(kindText) {
			item, err = renderAll(item, vars)
		}
		if err != nil {
			return nil, err
		}
		filled.items = append(filled.items, item)
	}
	return filled, nil
}

// errNeedsBridge means that no judge of assay's own has the assertion's meaning.
var errNeedsBridge = errors.New("it has no equal")

// judgeOf returns a judge that needs no bridge.
func (c *converter) judgeOf(a assertion, each *testCase) (spec judge.Spec, err error) {
	switch {
	case a.fault != nil:
		return spec, a.fault
	case a.kind == "assert-set":
		return c.weighted(a, each)
	case requirements[a.kind] != "":
		spec.Inline, err = c.rubricOf(a, each)
	case len(a.transforms) > 0 && a.kind != "latency" && a.kind != "cost":
		return spec, errNeedsBridge
	default:
		spec.Inline, err = c.checkOf(a, each)
	}
	if err != nil {
		return spec, err
	}
	if a.negated {
		spec = judge.Spec{Inline: judge.Inline{Not: new(spec)}}
	}
	if spec.Validate() != nil {
		return spec, errNeedsBridge
	}
	return spec, nil
}

// weighted returns a judge for a set: any of the smallest groups whose weights reach its threshold.
func (c *converter) weighted(set assertion, each *testCase) (spec judge.Spec, err error) {
	const mostMembers, mostGroups = 12, 70
	members := slices.DeleteFunc(slices.Clone(set.members), func(a assertion) bool { return a.weight == 0 })
	judges := make([]judge.Spec, len(members))
	for i, member := range members {
		// These have a score between 0 and 1.
		if member.kind == "assert-set" || strings.HasPrefix(member.kind, "similar") {
			return spec, errNeedsBridge
		}
		if judges[i], err = c.judgeOf(member, each); err != nil {
			return spec, err
		}
		if requirements[member.kind] != "" {
			c.changed(member.at, "towards a test's threshold a model's verdict counts as 1 or 0, where promptfoo counts its score")
		}
	}
	if len(members) > mostMembers || len(members) == 0 || set.threshold == nil || *set.threshold <= 0 {
		return spec, errNeedsBridge
	}
	for group := uint(1); group < 1<<len(members); group++ {
		smallest := reaches(members, group, *set.threshold)
		var all []judge.Spec
		for i := range members {
			if group&(1<<i) != 0 {
				smallest = smallest && !reaches(members, group&^(1<<i), *set.threshold)
				all = append(all, judges[i])
			}
		}
		if smallest && bits.OnesCount(group) == 1 {
			spec.Any = append(spec.Any, all[0])
		} else if smallest {
			spec.Any = append(spec.Any, judge.Spec{Inline: judge.Inline{All: all}})
		}
	}
	if len(spec.Any) == 0 || len(spec.Any) > mostGroups || spec.Validate() != nil {
		return spec, errNeedsBridge
	}
	if len(spec.Any) == 1 {
		return spec.Any[0], nil
	}
	return spec, nil
}

// reaches reports whether the score reaches a threshold when the members in the bit set pass.
func reaches(members []assertion, passing uint, threshold float64) bool {
	var score, total float64
	for i, member := range members {
		total += member.weight
		if passing&(1<<i) != 0 {
			score += member.weight
		}
	}
	return score/total >= threshold
}
