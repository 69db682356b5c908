package promptfoo

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/text/disk"
)

// scriptedAssertion is an assertion as the bridges take it.
type scriptedAssertion struct {
	Type       string              `json:"type"`
	Not        bool                `json:"not,omitzero"`
	Value      *node               `json:"value,omitzero"`
	Code       *code               `json:"code,omitzero"`
	Grader     *bridgeArm          `json:"grader,omitzero"`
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

var (
	// unseenContext matches code that reads what promptfoo's context has and a judge is never given.
	unseenContext = regexp.MustCompile(`\bcontext(?:\??\.|\[['"]|\.get\(['"])(logProbs|trace)\b`)
	// replyInContext matches code that may read the prompt, the provider or its reply from its context.
	replyInContext = regexp.MustCompile(`providerResponse|(?:context|ctx)\b.{0,12}\b(?:prompt|provider|metadata)\b|[{,]\s*(?:prompt|provider|metadata)\s*[,}]`)
)

// script has a bridge run an assertion. A dataset cannot hold code, so the case only names it.
func (c *converter) script(a assertion, each *testCase) error {
	scripted, err := c.scriptedOf(a, each)
	if err != nil {
		return err
	}
	by := nodeJudge
	if a.kind == "python" && len(a.transforms) == 0 {
		by = pythonJudge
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

// declareBridgeJudges adds the judges that the cases name. It comes after the arms, which decide what those are told.
func (c *converter) declareBridgeJudges() {
	for _, name := range []string{nodeJudge, pythonJudge} {
		if !slices.ContainsFunc(c.cases, func(each *testCase) bool { return len(each.scripted[name]) > 0 }) {
			continue
		}
		inline := judge.Inline{Spec: subprocess.Spec{Python: pythonBridge + ":check"}, Needs: []string{"metadata." + name, "metadata.test"}}
		if name == nodeJudge {
			c.usesNode, inline.Spec = true, subprocess.Spec{JavaScript: nodeAssertions + ":check"}
		}
		if c.armsTell != "" {
			inline.Needs = append(inline.Needs, "metadata."+evidence.MetaKey)
		}
		c.judges = append(c.judges, project.Entry[judge.Spec]{Name: name, Spec: judge.Spec{Inline: inline}})
	}
}

// noteReading has the arms keep their replies if the code may read them.
func (c *converter) noteReading(function code) {
	source := function.Source
	if function.File != "" {
		source, _ = disk.ReadText(disk.Resolve(c.dir, function.File)) // the run reports a file that cannot be read
	}
	if replyInContext.MatchString(source) {
		c.armsTell = "reply"
	}
}

func (c *converter) scriptedOf(a assertion, each *testCase) (s scriptedAssertion, err error) {
	s = scriptedAssertion{Type: a.kind, Not: a.negated, Value: a.value, Config: c.withVariables(a.at.get("config")), Threshold: a.threshold, Weight: a.weight}
	if a.fault != nil {
		return s, a.fault
	}
	for _, written := range a.transforms {
		transform, err := c.codeOf(written)
		if err != nil {
			return s, err
		}
		c.noteReading(transform)
		s.Transforms = append(s.Transforms, transform)
	}
	switch {
	case a.kind == "assert-set":
		for _, member := range a.members {
			scripted, err := c.scriptedOf(member, each)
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
		c.noteReading(function)
		c.usesPython = c.usesPython || a.kind == "python"
		s.Value, s.Code = nil, &function
		return s, err
	case requirements[a.kind] != "":
		s.Grader, s.Value, err = c.gradingOf(a, each)
		return s, err
	case a.kind == "finish-reason":
		c.armsTell = "reply"
	case a.kind == "is-json" || a.kind == "contains-json":
		if a.value.truthy() {
			return s, errors.New("a schema is not converted beside a transform, or under a threshold with code")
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
