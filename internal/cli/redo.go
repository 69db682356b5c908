package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/assay-eval/assay/internal/app"
)

// redo is the flag --redo. It holds the option that each of its words sets.
type redo map[string]*bool

// addRedoFlags adds --fresh and --redo, for as much as a stage does.
func addRedoFlags(flags *pflag.FlagSet, request *app.EvaluateRequest) {
	words := redo{"failed": &request.RedoFailed, "unknown": &request.RedoUnknown}
	called, redone := "the application and the judges", "the application's failures (failed) or unreadable verdicts (unknown)"
	switch request.Stage {
	case app.RunOnly:
		delete(words, "unknown")
		called, redone = "the application", "the application's failures"
	case app.JudgeOnly:
		delete(words, "failed")
		called, redone = "the judges", "unreadable verdicts"
	case app.RunAndJudge:
	}
	flags.BoolVar(&request.Fresh, "fresh", false, "call "+called+" again, whatever is stored")
	flags.Var(words, "redo", "redo "+redone+"; reports and gates say so")
}

func (r redo) words() []string { return slices.Sorted(maps.Keys(r)) }

func (r redo) String() string {
	return strings.Join(slices.DeleteFunc(r.words(), func(word string) bool { return !*r[word] }), ",")
}

// Type lists the words in the help.
func (r redo) Type() string { return strings.Join(r.words(), "|") }

// Set takes a word, or several with commas between. The flag may be repeated.
func (r redo) Set(text string) error {
	for word := range strings.SplitSeq(strings.ToLower(text), ",") {
		option, known := r[strings.TrimSpace(word)]
		if !known {
			return fmt.Errorf("use %s", strings.Join(r.words(), " or "))
		}
		*option = true
	}
	return nil
}
