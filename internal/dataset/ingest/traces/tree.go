package traces

import (
	"cmp"
	"slices"

	"github.com/assay-eval/assay/evidence"
)

// A branch is a span in its place in the tree.
type branch struct {
	Span
	parent *branch
	depth  int
	// aside and inTool say what the span is, or is beneath.
	aside, inTool bool
	// Layers of instrumentation record one model call several times, each inside
	// the last. wrapper is the next layer out; the rest describe the layers within.
	wrapper                          *branch
	wraps, saidWithin, countedWithin bool
}

type tree struct {
	// spans are in the order of their start, parents first.
	spans  []*branch
	header Span
	// scores are the notes that hold a score, the latest last.
	scores  []Span
	orphans int
}

// maxDepth bounds a walk up the tree, which bad parent IDs could make endless.
const maxDepth = 1000

func newTree(spans []Span) *tree {
	t := new(tree)
	byID := make(map[string]*branch, len(spans))
	var notes []Span
	for _, span := range spans {
		switch known := byID[span.ID]; {
		case span.Kind == Header:
			t.header = span
		case span.Kind == Note:
			notes = append(notes, span)
		case known != nil:
			known.Span = span // sent again, perhaps with more
		default:
			byID[span.ID] = &branch{Span: span}
			t.spans = append(t.spans, byID[span.ID])
		}
	}
	t.attach(notes, byID)
	t.hideCut()
	for _, b := range t.spans {
		b.parent = byID[b.Parent]
		if b.parent == nil && b.Parent != "" {
			t.orphans++
		}
	}
	for _, b := range t.spans {
		b.place()
	}
	slices.SortFunc(t.spans, func(a, b *branch) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.depth, b.depth), cmp.Compare(a.End, b.End), cmp.Compare(a.ID, b.ID))
	})
	t.joinLayers()
	for _, b := range t.spans {
		for outer := b.wrapper; outer != nil; outer = outer.wrapper {
			outer.wraps = true
			outer.saidWithin = outer.saidWithin || b.hasContent()
			outer.countedWithin = outer.countedWithin || b.Usage.Calls > 0
		}
	}
	return t
}

// joinLayers finds the layers of one call that are not parent and child, as when a
// provider's SDK and an instrumentation both record it: they have one response ID,
// and one lies within the other.
func (t *tree) joinLayers() {
	latest := map[string]*branch{}
	for _, b := range t.spans {
		if b.Kind != Model || b.Response == "" {
			continue
		}
		if outer := latest[b.Response]; outer != nil && b.wrapper == nil && b.Start < outer.End && b.End <= outer.End && !outer.within(b) {
			b.wrapper = outer
		}
		latest[b.Response] = b
	}
}

func (b *branch) within(outer *branch) bool {
	return b.wrapper != nil && (b.wrapper == outer || b.wrapper.within(outer))
}

// attach gives each span the messages that were logged apart from it.
func (t *tree) attach(notes []Span, byID map[string]*branch) {
	slices.SortStableFunc(notes, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	seen := map[evidence.ID]bool{}
	logged := map[*branch]Span{}
	for _, note := range notes {
		id := evidence.Hash("note", note)
		if len(note.Scores) > 0 {
			t.scores = append(t.scores, note)
		} else if b := byID[note.ID]; b != nil && !seen[id] {
			logged[b] = Span{In: logged[b].In.Then(note.In), Out: logged[b].Out.Then(note.Out), Gaps: append(logged[b].Gaps, note.Gaps...)}
		}
		seen[id] = true
	}
	for b, said := range logged {
		refused, stop := b.Out.Refused || said.Out.Refused, cmp.Or(b.Out.Stop, said.Out.Stop)
		if !b.hasContent() {
			b.In, b.Out = said.In, said.Out
		}
		b.Out.Refused, b.Out.Stop = refused, stop
		b.Gaps = append(b.Gaps, said.Gaps...)
	}
}

func (b *branch) place() {
	b.aside = b.Kind == Aside
	for above := b.parent; above != nil; above = above.parent {
		b.depth++
		if above == b || b.depth > maxDepth {
			b.parent, b.wrapper = nil, nil
			return
		}
		b.aside = b.aside || above.Kind == Aside
		b.inTool = b.inTool || above.Kind == Tool || above.Kind == Retrieval
		if b.Kind == Model && above.Kind == Model && b.wrapper == nil && !b.inTool {
			b.wrapper = above
		}
	}
	if b.Kind == Model && b.inTool && b.parent.Kind == Model {
		b.wrapper = b.parent
	}
}

func (b *branch) hasContent() bool {
	return len(b.In.Steps)+len(b.Out.Steps)+len(b.In.Opaque)+len(b.Out.Opaque) > 0
}

// speaks reports whether b is the layer whose content stands for its model call:
// the innermost that has any.
func (b *branch) speaks() bool {
	if b.Kind != Model || b.aside || b.saidWithin {
		return false
	}
	if b.hasContent() {
		return true
	}
	for outer := b.wrapper; outer != nil; outer = outer.wrapper {
		if outer.hasContent() {
			return false
		}
	}
	return !b.wraps
}

func (b *branch) above(other *branch) bool {
	for at := other.parent; at != nil; at = at.parent {
		if at == b {
			return true
		}
	}
	return false
}

// lastCall returns the model call that finished the work, or nil.
func (t *tree) lastCall() *branch {
	for _, b := range slices.Backward(t.spans) {
		if b.speaks() && !b.inTool {
			return b
		}
	}
	return nil
}

// outermost returns the content that the whole application was given or gave
// back: the header's, or that of the first span around the last model call to have any.
func (t *tree) outermost(of func(*Span) Content) Content {
	if content := of(&t.header); len(content.Steps) > 0 {
		return content
	}
	last := t.lastCall()
	for _, b := range t.spans {
		if b.Kind == "" && !b.aside && !b.inTool && !of(&b.Span).IsEmpty() && (last == nil || b.above(last)) {
			return of(&b.Span)
		}
	}
	return of(&t.header)
}

// usage adds up the model calls, each once.
func (t *tree) usage() (total evidence.Usage) {
	for _, b := range t.spans {
		if b.Kind != Model || b.aside || b.countedWithin {
			continue
		}
		if b.Usage.Calls > 0 {
			total = total.Plus(b.Usage)
		} else if !b.wraps && !b.countedAround() {
			total = total.Plus(evidence.Usage{Calls: 1, Unmetered: 1})
		}
	}
	return total
}

func (b *branch) countedAround() bool {
	return b.wrapper != nil && (b.wrapper.Usage.Calls > 0 && !b.wrapper.countedWithin || b.wrapper.countedAround())
}
