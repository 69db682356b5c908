package judge_test

import (
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

func TestOnlyTheUsersOwnTextIsAuthored(t *testing.T) {
	env, _ := scripted(t, `[{reply: PASS}]`)
	testenv.WriteFile(t, env.Dir, "a.txt", "{{question}} {{output}}")
	testenv.WriteFile(t, env.Dir, "b.txt", "{{question}} {{output}} Be strict.")
	authored := func(source string) evidence.ID { return build(t, source, env).Authored() }

	for _, builtIn := range []string{`{model: m}`, `{not: {model: m}}`} {
		if !authored(builtIn).IsZero() {
			t.Errorf("%s has text of its own", builtIn)
		}
	}
	for _, test := range []struct {
		before, after string
		edited        bool
	}{
		{`{model: m, template_file: a.txt}`, `{model: m, template_file: a.txt, params: {temperature: 1}}`, false},
		{`{model: m, template_file: a.txt}`, `{model: m, template_file: b.txt}`, true},
		{`{rubric: polite}`, `{rubric: polite and brief}`, true},
		{`{all: [{model: m}, {contains: a}]}`, `{all: [{model: m}, {contains: b}]}`, true},
	} {
		if edited := authored(test.before) != authored(test.after); edited != test.edited {
			t.Errorf("from %s to %s: edited is %v", test.before, test.after, edited)
		}
	}
}
