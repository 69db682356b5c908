package promptfoo

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/project"
)

// scriptedAssertion is an assertion as the bridges take it.
type scriptedAssertion struct {
	Type       string              `json:"type"`
	Not        bool                `json:"not,omitzero"`
	Value      *node               `json:"value,omitzero"`
	Code       *code               `json:"code,omitzero"`
	Config     *node               `json:"config,omitzero"`
	Threshold  *float64            `json:"threshold,omitzero"`
	Weight     float64             `json:"weight"`
	Transforms []code              `json:"transforms,omitempty"`
	Members    []scriptedAssertion `json:"members,omitempty"`
}

// The judges that run scripted assertions. Each reads their names from the column of its own name.
const (
	nodeJudge   = "javascript_assertions"
	pythonJudge = "python_assertions"
)

// unseenContext matches code that reads what promptfoo's context has and a judge is not given.
var unseenContext = regexp.MustCompile(`\bcontext(?:\??\.|\[['"]|\.get\(['"])(prompt|providerResponse|provider|metadata|logProbs|trace)\b`)

// script has a bridge run an assertion. A dataset cannot hold code, so the case only names it.
func (c *converter) script(a assertion, each *testCase) error {
	scripted, err := c.scriptedOf(a)
	if err != nil {
		return err
	}
	by, spec := nodeJudge, subprocess.Spec{JavaScript: nodeBridge + ":check"}
	if a.kind == "python" && len(a.transforms) == 0 {
		by, spec = pythonJudge, subprocess.Spec{Python: pythonBridge + ":check"}
	}
	c.usesNode = c.usesNode || by == nodeJudge
	if _, declared := c.judges.Get(by); !declared {
		options := valueOf(map[string]bool{"object_outputs": c.objectOutputs})
		inline := judge.Inline{Spec: spec, Options: options, Needs: []string{"metadata." + by, "metadata.test"}}
		c.judges = append(c.judges, project.Entry[judge.Spec]{Name: by, Spec: judge.Spec{Inline: inline}})
	}
	content := valueOf(scripted).String()
	name, known := c.scriptedNames[content]
	if !known {
		name = a.kind + "-" + strconv.Itoa(len(c.scripted)+1)
		c.scriptedNames[content] = name
		c.scripted = append(c.scripted, project.Entry[scriptedAssertion]{Name: name, Spec: scripted})
	}
	if len(each.scripted[by]) == 0 {
		each.expect = append(each.expect, judge.Spec{Name: by})
	}
	each.scripted[by] = append(each.scripted[by], name)
	return nil
}

func (c *converter) scriptedOf(a assertion) (s scriptedAssertion, err error) {
	s = scriptedAssertion{Type: a.kind, Not: a.negated, Value: a.value, Config: c.withVariables(a.at.get("config")), Threshold: a.threshold, Weight: a.weight}
	if a.fault != nil {
		return s, a.fault
	}
	for _, written := range a.transforms {
		transform, err := c.codeOf(written)
		if err != nil {
			return s, err
		}
		s.Transforms = append(s.Transforms, transform)
	}
	switch {
	case a.kind == "assert-set":
		for _, member := range a.members {
			scripted, err := c.scriptedOf(member)
			if err != nil {
				return s, fmt.Errorf("its threshold cannot be applied to the %s on line %d", member.kind, member.at.Line)
			}
			s.Members = append(s.Members, scripted)
		}
	case a.kind == "javascript" || a.kind == "python":
		function, err := c.codeOf(a.value)
		if unseen := unseenContext.FindStringSubmatch(function.Source); unseen != nil {
			err = fmt.Errorf("it reads context.%s, which a judge is not given", unseen[1])
		}
		c.usesPython = c.usesPython || a.kind == "python"
		s.Value, s.Code = nil, &function
		return s, err
	case a.kind == "is-json" || a.kind == "contains-json":
		if a.value.truthy() {
			return s, errors.New("a schema is converted only for an output that is JSON and nothing else")
		}
	case slices.Contains(strings.Fields("contains icontains contains-any icontains-any contains-all icontains-all"), a.kind):
		needles, err := needlesOf(a)
		s.Value = &node{kind: kindList}
		for _, needle := range needles {
			s.Value.items = append(s.Value.items, textNode(Place{}, needle))
		}
		return s, err
	case slices.Contains([]string{"equals", "starts-with", "regex", "word-count"}, a.kind):
		if a.value == nil {
			return s, errNoValue
		}
	case slices.Contains(assertionTypes, a.kind) || strings.HasPrefix(a.kind, "promptfoo:") || a.kind == "select-best" || a.kind == "max-score":
		return s, errNeedsBridge
	default:
		return s, errors.New("promptfoo has no such type of assertion either")
	}
	return s, nil
}
