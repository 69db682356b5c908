package improve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/notice"
)

const (
	briefing = "You write instructions for a judge: a model that answers one yes-or-no question about what an AI application did. " +
		"You are shown traces on which its verdict differs from a labeller's answer, and some on which they agree. " +
		"PASS means yes, and FAIL no. Take the labeller to be right.\n" + judge.FenceRule

	request = "Write a few short, general rules that would make the judge agree with the labeller on new traces, " +
		"without changing the verdicts that are right. They are added to its present instructions. " +
		"The judge will not see these traces: do not refer to them, and copy no name or personal detail from them. " +
		"%s\nUse at most 120 words. " + `Reply with one JSON object and nothing else: {"instructions": "the rules"}` + "\n(Attempt %d.)"

	// shownWrong and shownRight are the most traces of each kind in one prompt.
	shownWrong = 8
	shownRight = 4
	// These are in characters.
	longestTrace        = 4000
	longestRemark       = 600
	longestInstructions = 1500
)

// approaches make the proposals differ, even where all see the same traces and the model never varies.
var approaches = []string{
	"Cover each kind of disagreement that you find.",
	"Give one rule, for the commonest kind of disagreement.",
	"Say where the labeller draws the line between yes and no.",
	"Say what the judge should check, in order.",
}

// propose returns the different proposals that the model makes, and why any replies held none.
func (a *attempt) propose(ctx context.Context, o Options, wrong, right answers) (proposals, unusable []string, err error) {
	prompts := make([]string, o.Proposals)
	for i := range prompts {
		if prompts[i], err = a.prompt(ctx, i, wrong, right); err != nil {
			return nil, nil, err
		}
	}
	replies, err := a.runner.Replies(ctx, o.Model, briefing, prompts)
	if err != nil {
		return nil, nil, notice.Wrap(fmt.Errorf("asking %s for instructions: %w", o.Model, err)).
			Advise("The replies so far are stored: run the command again to go on")
	}
	for _, reply := range replies {
		instructions, err := instructionsIn(reply)
		if err == nil {
			err = a.written.Instructed(instructions).Validate()
		}
		if err != nil {
			unusable = append(unusable, err.Error())
		} else if !slices.Contains(proposals, instructions) {
			proposals = append(proposals, instructions)
		}
	}
	if len(proposals) == 0 {
		return nil, nil, notice.Errorf(notice.Refused, "no reply of %s holds instructions (%s)", o.Model, unusable[0]).
			Advise("give it room for 500 tokens in its params, or choose a stronger model with %s", notice.Model)
	}
	return proposals, unusable, nil
}

// prompt writes the request for one proposal. Each shows its own choice of the traces.
func (a *attempt) prompt(ctx context.Context, number int, wrong, right answers) (string, error) {
	var text strings.Builder
	text.WriteString("The question, and what the judge has been told so far:\n" + judge.Fence("question", a.column.Criterion.Question))
	text.WriteString(fenced("guidance", a.column.Criterion.Guidance) + fenced("present_instructions", a.present.Instructions()))
	for i, shown := range slices.Concat(a.choose(wrong, shownWrong, number), a.choose(right, shownRight, number)) {
		described, err := a.describe(ctx, shown)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&text, "\nTrace %d. %s", i+1, described)
	}
	fmt.Fprintf(&text, "\n"+request, approaches[number%len(approaches)], number+1)
	return text.String(), nil
}

// choose takes up to n answers, passes and fails in turn. The choice rests on the traces
// and the seed alone, so the same labels give the same prompts, which are paid for once.
func (a *attempt) choose(all answers, n, seed int) (chosen answers) {
	rank := func(each answer) int64 {
		return evidence.Hash("proposal order", []int64{int64(seed), a.table.Rows[each.row].Trace}).Key()
	}
	byLabel := map[evidence.Outcome]answers{}
	for _, each := range slices.SortedStableFunc(slices.Values(all), func(x, y answer) int { return cmp.Compare(rank(x), rank(y)) }) {
		byLabel[each.label] = append(byLabel[each.label], each)
	}
	for i := range n {
		for _, alike := range []answers{byLabel[evidence.Fail], byLabel[evidence.Pass]} {
			if i < len(alike) && len(chosen) < n {
				chosen = append(chosen, alike[i])
			}
		}
	}
	return chosen
}

// describe writes a trace as the judge reads it, with the judge's reason and the labellers' notes.
func (a *attempt) describe(ctx context.Context, shown answer) (string, error) {
	row := a.table.Rows[shown.row]
	view, err := a.store.View(ctx, row.ExecutionRow, row.ItemRow)
	if err != nil {
		return "", err
	}
	noted, err := sampling.NotedLabels(ctx, a.store.Store, a.table, a.column, shown.row)
	if err != nil {
		return "", err
	}
	text := fmt.Sprintf("The labeller said %s, and the judge %s.\n", shown.label, shown.verdict.Outcome) +
		fenced("trace", shortened(judge.Material(view.Select(a.present.NeedsOfModels())), longestTrace))
	if !shown.agrees() {
		text += fenced("judge_reason", shortened(shown.verdict.Reason, longestRemark))
	}
	var notes strings.Builder
	for _, given := range noted {
		if given.Outcome == shown.label {
			notes.WriteString(fenced("labeller_note", shortened(given.Note, longestRemark)))
		}
	}
	return text + notes.String(), nil
}

func fenced(label, text string) string {
	text = strings.TrimSpace(text)
	if text == "" {
		return ""
	}
	return judge.Fence(label, text)
}

// shortened leaves out the middle of a long text, since a trace ends with its answer. It
// cuts between words where it can, so that redaction still knows an address or a key.
func shortened(text string, most int) string {
	runes := []rune(text)
	if len(runes) <= most {
		return text
	}
	head, tail := string(runes[:most/2]), string(runes[len(runes)-most/2:])
	if at := strings.LastIndexFunc(head, unicode.IsSpace); at > len(head)/2 {
		head = head[:at]
	}
	if at := strings.IndexFunc(tail, unicode.IsSpace); at >= 0 && at < len(tail)/2 {
		tail = tail[at:]
	}
	return head + "\n[the middle is left out]\n" + tail
}

// instructionsIn returns a reply's instructions as one line. A reply with no JSON object is
// taken whole: the labels judge a proposal, and not its form.
func instructionsIn(reply runner.Reply) (string, error) {
	if reply.Unfinished != "" {
		return "", errors.New(reply.Unfinished)
	}
	text := reply.Text
	for object := range judge.Objects(reply.Text) {
		text = instructionsOf(object)
		if text != "" {
			break
		}
	}
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	switch length := utf8.RuneCountInString(text); {
	case length == 0:
		return "", fmt.Errorf("it replied %.100q", reply.Text)
	case length > longestInstructions:
		return "", fmt.Errorf("it wrote %d characters, and the limit is %d", length, longestInstructions)
	}
	return text, nil
}

// instructionsOf reads the instructions of an object, as text or as a list of rules, or returns "".
func instructionsOf(object judge.Object) string {
	var one struct {
		Instructions string `json:"instructions"`
	}
	if json.Unmarshal(object.JSON, &one) == nil {
		return one.Instructions
	}
	var several struct {
		Instructions []string `json:"instructions"`
	}
	if json.Unmarshal(object.JSON, &several) == nil {
		return strings.Join(several.Instructions, " ")
	}
	return ""
}
