package traces

import (
	"cmp"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
)

// A conversation is built from spans in the order of time. Each model call
// repeats what came before it, so a message is added only when a call holds it
// more often than the conversation does.
type conversation struct {
	asked   string
	history []evidence.Step
	steps   []evidence.Step
	// declared means that the application's own span gave the user's message, so
	// that other prompts are known to be the application's.
	declared bool
	// anchored means that the history is settled.
	anchored bool
	seen     map[identity]int
	// open holds the tool calls that have no result yet, and unshown the results
	// that only a tool's span has told of.
	open, unshown []int
	// unasked holds the tool calls that only a tool's span has told of.
	unasked []int
	// running maps a tool's span to its call.
	running map[*branch]int
}

// identity leaves out a call's ID, which frameworks rewrite in the history.
type identity struct {
	kind       evidence.StepKind
	name, text string
}

func identify(step evidence.Step) identity {
	switch {
	case step.Kind == evidence.StepToolCall:
		return identity{step.Kind, step.Name, strings.TrimPrefix(step.Arguments.String(), "{}")}
	case step.Kind == evidence.StepToolResult && step.CallID != "":
		return identity{step.Kind, step.CallID, ""}
	}
	return identity{step.Kind, "", strings.TrimSpace(step.Text)}
}

func is(kind evidence.StepKind) func(evidence.Step) bool {
	return func(step evidence.Step) bool { return step.Kind == kind }
}

func lastIndex(steps []evidence.Step, match func(evidence.Step) bool) int {
	for i, step := range slices.Backward(steps) {
		if match(step) {
			return i
		}
	}
	return -1
}

// Split divides a prompt at the user's last message into the application's
// instructions, the turns before that message, and the rest, which starts with it.
func Split(prompt []evidence.Step) (instructions, history, rest []evidence.Step) {
	at := max(lastIndex(prompt, is(evidence.StepUser)), 0)
	for _, step := range prompt[:at] {
		if step.Kind == evidence.StepSystem {
			instructions = append(instructions, step)
		} else {
			history = append(history, step)
		}
	}
	return instructions, history, prompt[at:]
}

func (t *tree) conversation() *conversation {
	c := &conversation{seen: map[identity]int{}, running: map[*branch]int{}}
	given := t.outermost(func(s *Span) Content { return s.In })
	if t.lastCall() == nil {
		given.Steps = given.steps(evidence.StepUser)
	}
	if slices.ContainsFunc(given.Steps, is(evidence.StepUser)) {
		c.prompt(given.Steps)
		c.declared, c.anchored = true, len(c.history) > 0
	}

	type moment struct {
		at     int64
		span   *branch
		ending bool
	}
	var moments []moment
	for _, b := range t.spans {
		if b.aside {
			continue
		}
		moments = append(moments, moment{b.Start, b, false})
		if b.Kind == Tool {
			moments = append(moments, moment{max(b.Start, b.End), b, true})
		}
	}
	slices.SortStableFunc(moments, func(a, b moment) int { return cmp.Compare(a.at, b.at) })
	for _, m := range moments {
		switch b := m.span; {
		case b.Kind == Tool && b.repeatsOuterTool():
		case m.ending:
			c.finishTool(b)
		case b.Kind == Tool:
			c.startTool(b)
		case b.Kind == Retrieval && (b.parent == nil || b.parent.Kind != Retrieval || b.parent.Out.IsEmpty()):
			c.steps = append(c.steps, b.Out.Steps...)
		case b.speaks() && !b.inTool: // within a tool, the tool's result says what came of it
			// If the user's last message is hidden, an earlier one must not pass for it.
			c.anchored = c.anchored || b.In.Hidden && lastIndex(b.In.Steps, is(evidence.StepAssistant)) > lastIndex(b.In.Steps, is(evidence.StepUser))
			c.prompt(b.In.Steps)
			c.reply(b.Out.steps(evidence.StepAssistant))
		}
	}
	return c
}

// repeatsOuterTool reports whether a tool's span is another layer of a call that a
// span around it records. With MCP, other spans may lie between the two, and a client
// may put the server's name before the tool's.
func (b *branch) repeatsOuterTool() bool {
	if !strings.HasPrefix(b.Name, MCPToolCall) {
		return b.parent != nil && b.parent.Kind == Tool && toolName(b) == toolName(b.parent)
	}
	for outer := b.parent; outer != nil; outer = outer.parent {
		if outer.Kind == Tool && strings.HasSuffix(toolName(outer), toolName(b)) {
			return true
		}
	}
	return false
}

func toolName(b *branch) string {
	if len(b.In.Steps) == 0 {
		return b.Name
	}
	return b.In.Steps[0].Name
}

func (c *conversation) add(step evidence.Step) {
	c.seen[identify(step)]++
	if step.Kind == evidence.StepToolCall {
		c.open = append(c.open, len(c.steps))
	}
	c.steps = append(c.steps, step)
}

// prompt adds what is new in a model call's input.
func (c *conversation) prompt(input []evidence.Step) {
	c.anchor(input)
	counts := map[identity]int{}
	replied, restated := false, false
	for _, step := range input {
		id := identify(step)
		counts[id]++
		replied = replied || step.Kind != evidence.StepUser && step.Kind != evidence.StepSystem
		switch {
		case step.Kind == evidence.StepToolResult:
			c.shownResult(step, counts[id] <= c.seen[id])
		case counts[id] <= c.seen[id]:
		case step.Kind == evidence.StepToolCall:
			c.shownCall(step)
		case step.Kind == evidence.StepSystem && len(c.steps) == 1 && c.steps[0].Kind == evidence.StepUser:
			c.seen[id]++
			c.steps = slices.Insert(c.steps, 0, step)
		case step.Kind == evidence.StepAssistant && c.restates(step.Text):
			c.seen[id]++
			restated = len(c.open) > 0
		case step.Kind == evidence.StepUser && restated: // the tool's result, given as the user's words
			c.seen[id]++
			c.shownResult(evidence.Step{Kind: evidence.StepToolResult, Text: step.Text}, false)
			restated = false
		case step.Kind == evidence.StepUser && c.declared && !replied:
			c.seen[id]++
			c.ownPrompt(step.Text)
		default:
			c.add(step)
		}
	}
}

// anchor finds the user's message in a prompt, and takes the turns before it as
// the history.
func (c *conversation) anchor(input []evidence.Step) {
	if c.anchored {
		return
	}
	at := lastIndex(input, func(step evidence.Step) bool {
		return step.Kind == evidence.StepUser && strings.Contains(step.Text, strings.TrimSpace(c.asked))
	})
	if at < 0 {
		return
	}
	c.asked, c.anchored = cmp.Or(c.asked, input[at].Text), true
	if _, history, _ := Split(input[:at+1]); slices.ContainsFunc(history, is(evidence.StepAssistant)) {
		c.history = history
		for _, step := range history {
			c.seen[identify(step)]++
		}
	}
}

// ownPrompt adds text that the application sent in the user's role. A template
// filled with the question and the retrieved documents would only repeat them.
func (c *conversation) ownPrompt(text string) {
	if !strings.Contains(text, c.asked) || !slices.ContainsFunc(c.steps, is(evidence.StepRetrieval)) {
		c.steps = append(c.steps, evidence.Step{Kind: evidence.StepSystem, Text: text})
	}
}

// restates reports whether text is a framework's rewording of a recent reply.
func (c *conversation) restates(text string) bool {
	const recent, telling = 50, 20
	return slices.ContainsFunc(c.steps[max(0, len(c.steps)-recent):], func(step evidence.Step) bool {
		said := strings.TrimSpace(step.Text)
		return step.Kind == evidence.StepAssistant && len(said) >= telling && strings.Contains(text, said)
	}) || slices.ContainsFunc(c.open, func(i int) bool { return strings.Contains(text, c.steps[i].Name) })
}

// reply adds a model call's output.
func (c *conversation) reply(output []evidence.Step) {
	for _, step := range output {
		switch step.Kind {
		case evidence.StepToolResult:
			c.shownResult(step, c.seen[identify(step)] > 0)
		case evidence.StepToolCall:
			c.shownCall(step)
		case evidence.StepAssistant:
			c.add(step)
		}
	}
}

// shownCall takes in a tool call as a model made it. Its tool's span may have told
// of it first, perhaps without the arguments.
func (c *conversation) shownCall(call evidence.Step) {
	at := c.take(&c.unasked, func(other evidence.Step) bool {
		return sameID(call)(other) && call.Name == other.Name && (other.Arguments.IsZero() || other.Arguments == call.Arguments)
	})
	if at < 0 {
		c.add(call)
		return
	}
	c.seen[identify(c.steps[at])]--
	c.seen[identify(call)]++
	c.steps[at] = call
}

// take removes and returns the first of the positions whose step matches by the
// first test that any does, or -1.
func (c *conversation) take(positions *[]int, tests ...func(evidence.Step) bool) int {
	for _, test := range tests {
		if i := slices.IndexFunc(*positions, func(at int) bool { return test(c.steps[at]) }); i >= 0 {
			at := (*positions)[i]
			*positions = slices.Delete(*positions, i, i+1)
			return at
		}
	}
	return -1
}

func sameID(a evidence.Step) func(evidence.Step) bool {
	return func(b evidence.Step) bool { return a.CallID != "" && a.CallID == b.CallID }
}

// couldBe matches unless the names or the IDs of two steps contradict each other.
func couldBe(a evidence.Step) func(evidence.Step) bool {
	return func(b evidence.Step) bool {
		return (a.CallID == "" || b.CallID == "") && (a.Name == "" || a.Name == b.Name)
	}
}

// shownResult takes in a tool's result as a model was shown it.
func (c *conversation) shownResult(result evidence.Step, known bool) {
	sameText := func(b evidence.Step) bool { return b.Text == result.Text }
	tests := []func(evidence.Step) bool{sameID(result), sameText, couldBe(result)}
	if known {
		tests = tests[:2]
	}
	if at := c.take(&c.unshown, tests...); at >= 0 {
		if text := c.steps[at].Text; text == "" || text == "{}" {
			c.steps[at].Text = result.Text
		}
	} else if !known {
		linked := result
		if at := c.take(&c.open, sameID(result), couldBe(result)); at >= 0 {
			linked.Name, linked.CallID = c.steps[at].Name, c.steps[at].CallID
		}
		c.steps = append(c.steps, linked)
	}
	if !known {
		c.seen[identify(result)]++
	}
}

// startTool finds the call that a tool's span carries out, or adds it.
func (c *conversation) startTool(b *branch) {
	call := evidence.Step{Kind: evidence.StepToolCall, Name: b.Name}
	if len(b.In.Steps) > 0 {
		call = b.In.Steps[0]
	}
	same := func(other evidence.Step) bool { return identify(other) == identify(call) }
	at := c.take(&c.open, sameID(call), same, couldBe(call))
	if at < 0 {
		c.add(call)
		at, c.open = len(c.steps)-1, c.open[:len(c.open)-1]
		c.unasked = append(c.unasked, at)
	}
	c.running[b] = at
}

func (c *conversation) finishTool(b *branch) {
	at := c.running[b]
	result := evidence.Step{Kind: evidence.StepToolResult, Name: c.steps[at].Name, CallID: c.steps[at].CallID, Text: b.Error}
	if len(b.Out.Steps) > 0 {
		result.Text = b.Out.Steps[0].Text
	}
	if result.Text == "" {
		c.open = append(c.open, at) // the next model call may show it
		return
	}
	c.unshown = append(c.unshown, len(c.steps))
	c.add(result)
}

// conclude adds the application's own answer where it is not the model's last,
// and reports whether there was one.
func (c *conversation) conclude(content Content) bool {
	returned := content.Steps
	at := lastIndex(returned, is(evidence.StepAssistant))
	if at < 0 || lastIndex(returned, is(evidence.StepUser)) > at {
		return false
	}
	last := evidence.Trace{Steps: c.steps}.Output()
	answer := strings.TrimSpace(returned[at].Text)
	// JSON that the application passed on as it was has been read for a message.
	passedOn := !content.Bare && answer == evidence.Trace{Steps: Read(last, evidence.StepAssistant).Steps}.Output()
	if answer != strings.TrimSpace(last) && !passedOn {
		c.add(returned[at])
	}
	return true
}
