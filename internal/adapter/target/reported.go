package target

import (
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/call"
)

// Reported implements [evidence.Reporter].
func (s *functionSession) Reported() evidence.Activity { return s.talk.reported }

// Reported implements [evidence.Reporter].
func (s *serviceSession) Reported() evidence.Activity { return s.talk.reported }

// Reported implements [evidence.Reporter]. assay itself does all that a model asks for.
func (*modelSession) Reported() evidence.Activity { return evidence.AllActivity() }

// Reported implements [evidence.Reporter].
func (s goSession) Reported() evidence.Activity {
	if reporter, ok := s.Session.(evidence.Reporter); ok {
		return reporter.Reported()
	}
	return evidence.Activity{}
}

// reported returns what an answer speaks of. A transcript holds every tool call,
// and has no place for retrieval. A null says nothing.
func (a answer) reported() evidence.Activity {
	transcript := !a.Messages.IsZero() && a.Messages.String() != "[]"
	return evidence.Activity{ToolCalls: a.ToolCalls != nil || transcript, Retrieval: !a.Retrieved.IsZero()}
}

// reported returns what a reply speaks of. A path that matches nothing may be
// misspelt, and so does not say "none".
func (r *replyReader) reported(response call.Response) evidence.Activity {
	paths := r.paths
	if paths.toolCalls == nil && paths.messages == nil && paths.contexts == nil {
		return evidence.Activity{}
	}
	parts := r.decode(response).parts
	return evidence.Activity{
		ToolCalls: paths.toolCalls.reaches(parts) || len(paths.messages.members(parts)) > 0,
		Retrieval: paths.contexts.reaches(parts),
	}
}

// reaches reports whether the path matches a value, or picks from a list that is empty.
func (p *replyPath) reaches(parts []any) bool {
	if p == nil {
		return false
	}
	return slices.ContainsFunc(p.find(parts), func(node any) bool { return node != nil }) || p.picksFromEmpty(parts)
}
