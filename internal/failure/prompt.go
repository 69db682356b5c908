package failure

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/internal/text/tmpl"
)

const (
	promptStart = `You assess what an AI application did, by answering one question about it.

Question: {{question}}
{{guidance}}

`
	promptEnd = `The material to assess:
{{material}}
Question: {{question}}

Reply with one JSON object and nothing else:
{"reason": "one or two sentences that cite the evidence", "verdict": "PASS, FAIL or UNKNOWN"}
PASS means yes, and FAIL no. Use UNKNOWN only if the material cannot settle the question.
If one numbered step is at fault, start the reason with it, as in "Step 3: ...".
`
	promptExamples = 3
	// longestContrast is the most steps of a passing example. It must be shown
	// whole, since a part cannot show that something never happened.
	longestContrast = 12
	longestStep     = 400
)

// draftPrompt writes a judge's template, and counts its examples. They come from
// train alone, so that dev can still show how good the judge is.
func (a *Analysis) draftPrompt(ctx context.Context, list []*Incident) (prompt []byte, examples int, err error) {
	train := slices.DeleteFunc(slices.Clone(list), func(in *Incident) bool { return in.Split != evidence.Train })
	excerpts, err := a.Excerpts(ctx, varied(train, promptExamples))
	if err != nil {
		return nil, 0, err
	}
	var shown []string
	for _, e := range excerpts {
		shown = append(shown, "Part of a trace that has the failure:\n"+
			judge.Fence("example", transcript(e.Steps)+"What was wrong: "+clip(e.Notes[0].Text)))
	}
	passing, err := a.passing(ctx, train)
	if err != nil {
		return nil, 0, err
	}
	for _, c := range passing {
		if c.split != evidence.Train {
			continue
		}
		execution, err := a.store.Execution(ctx, c.execution)
		if err != nil {
			return nil, 0, err
		}
		if steps := execution.Trace.Steps; len(steps) <= longestContrast {
			shown = append(shown, "A trace that passed:\n"+judge.Fence("example", transcript(numbered(steps, 1, len(steps)))))
			break
		}
	}
	var text strings.Builder
	for _, example := range shown {
		text.WriteString(tmpl.AsText(strings.TrimSpace(example)) + "\n\n")
	}
	return []byte(promptStart + text.String() + promptEnd), len(shown), nil
}

func transcript(steps []NumberedStep) string {
	var text strings.Builder
	for _, step := range steps {
		fmt.Fprintf(&text, "%d. %s: %s\n", step.Number, step.Who(), clip(step.Words()))
	}
	return text.String()
}

// clip puts text on one line of bounded length.
func clip(text string) string {
	return prose.Clip(strings.Join(strings.Fields(text), " "), longestStep)
}
