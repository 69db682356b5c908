package web

import (
	"fmt"
	"html/template"
)

func init() { register(feature{funcs: template.FuncMap{"terms": terms}}) }

// term is a word with its meaning, for the template "terms".
type term struct{ Word, Meaning string }

// meanings explains the words that a new reader would not know.
var meanings = map[string]string{
	"arm":          "one version of the application, such as a prompt and a model",
	"as judged":    "the share that the judge passed, mistakes and all",
	"basis":        "the written standard that a review holds a trace to",
	"capture":      "whether all that happened was recorded",
	"code":         "a short name that you give to incidents which went wrong in the same way",
	"corrected":    "the estimate once labels have allowed for the judge's mistakes",
	"correctness":  "what reviewers found",
	"execution":    "how the application's work on the case ended",
	"failure mode": "a defined kind of failure, which groups codes",
	"floor":        "the fewest judged cases on which a requirement may pass",
	"incident":     "a failed trace, with a reviewer's, a labeller's or a judge's note on what went wrong",
	"judgeability": "whether the trace holds enough for a reviewer to decide",
	"kappa":        "agreement beyond chance, where 0 is none and 1 is perfect",
	"p95":          "the value that 95 of 100 traces stay within",
	"prevalence":   "the share of a run's traces that show a failure mode",
	"saturation":   "the point at which reading more incidents brings no new code, seen as the curve going flat",
	"slice":        "the cases that share a tag",
	"split":        "the part of the cases that one is in. Train and dev are for reading and learning from; test is kept unread, to measure with",
	"won / lost":   "how many went better than with the arm that it is set against, and how many worse",
}

func terms(words ...string) ([]term, error) {
	found := make([]term, len(words))
	for i, word := range words {
		meaning, ok := meanings[word]
		if !ok {
			return nil, fmt.Errorf("the word %q has no meaning to show", word)
		}
		found[i] = term{word, meaning}
	}
	return found, nil
}
