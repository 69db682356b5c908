package target

import (
	"cmp"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/model/call"
)

// ResultPaths say where the object that a function returns holds what.
type ResultPaths struct {
	AnswerPath   string `json:"answer_path,omitempty" jsonschema:"A JSONPath to the answer in what a function or a command returns, such as $.answer."`
	ContextsPath string `json:"contexts_path,omitempty" jsonschema:"A JSONPath to the retrieved documents in what a function or a command returns."`
}

func (p ResultPaths) compile() (replyPaths, error) {
	return Paths{AnswerPath: p.AnswerPath, ContextsPath: p.ContextsPath}.compile()
}

// returned reads what a function returned, by its paths if it has any.
func (r *replyReader) returned(result evidence.Value) (given answer, err error) {
	if result.IsText() && r.paths == (replyPaths{}) {
		return answer{Output: result}, nil
	}
	decoded := result.Any()
	given, fromLibrary := libraryAnswer(decoded)
	if !fromLibrary {
		if given, err = readResult(result); err != nil {
			return given, err
		}
	}
	if result.IsText() {
		decoded = decodePart(result.String())
	}
	whole := partsOf(decoded)
	if r.paths.answer != nil && !fromLibrary && !isAnswer(result) {
		given = reportedBeside(result)
		given.Error = r.errorBeside(decoded)
	}
	if r.paths.contexts != nil {
		given.Retrieved = cmp.Or(r.retrieved(whole, given), given.Retrieved)
	}
	if r.paths.answer == nil {
		return given.withLibraryOutput()
	}
	output, found := r.output(whole)
	failed := isSet(given.Error.Any()) || given.stop == model.Refusal || given.stop == model.Broken
	if !found && !failed && given.asked == nil {
		return given, r.noAnswer(r.paths.answer, whole)
	}
	given.Output = output
	// The path may lead to a library's result, which [replyReader.output] has made text.
	if nodes := r.paths.answer.find(whole.parts); len(nodes) == 1 && nodes[0] != nil {
		given.Output = valueOf(nodes[0])
	}
	return given.withLibraryOutput()
}

// partsOf returns a decoded result as one part, or as the events of its stream.
func partsOf(decoded any) reply {
	members, _ := decoded.(map[string]any)
	events, streamed := members[eventsKey].([]any)
	if !streamed {
		events = []any{decoded}
	}
	return reply{parts: events, answerParts: events, streamed: streamed}
}

// reportedBeside reads the tool calls and the usage beside an answer that a path picks.
// Members of another form are the application's own data.
func reportedBeside(result evidence.Value) answer {
	var calls struct {
		ToolCalls []model.ReportedCall `json:"tool_calls"`
	}
	var spent struct {
		Usage *call.Reported `json:"usage"`
	}
	var given answer
	if json.Unmarshal(result.JSON(), &calls) == nil {
		given.ToolCalls = calls.ToolCalls
	}
	if json.Unmarshal(result.JSON(), &spent) == nil {
		given.Usage = spent.Usage
	}
	return given
}

// retrieved returns the documents at contexts_path. It is zero if the path matches
// nothing, which may be a misspelling and so does not say "none".
func (r *replyReader) retrieved(whole reply, given answer) evidence.Value {
	path := r.paths.contexts
	if path.reaches(whole.parts) {
		return valueOf(append([]any{}, path.members(whole.parts)...))
	}
	if given.Error.IsZero() && path.suspect(whole.parts) {
		r.noteSuspect(path)
	}
	return evidence.Value{}
}

func (r *replyReader) noteSuspect(path *replyPath) {
	r.note(fmt.Sprintf("%s: the %s %s matched nothing in some replies. If it should have, correct it.", r.name, path.key, path.source))
}

// withLibraryOutput reads an output that is itself a library's result.
func (a answer) withLibraryOutput() (answer, error) {
	if a.Output.IsText() || a.Output.IsZero() {
		return a, nil
	}
	decoded := a.Output.Any()
	inner, fromLibrary := libraryAnswer(decoded)
	switch {
	case fromLibrary:
		a.Output, a.asked, a.stop, a.Error = inner.Output, inner.asked, inner.stop, cmp.Or(inner.Error, a.Error)
	case partsOf(decoded).streamed:
		return a, notText
	}
	return a, nil
}
