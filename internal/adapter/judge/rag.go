package judge

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
)

// ragKind is one of the built-in judges of retrieval-augmented answers. None
// sees the reference, so they also serve where there is none.
type ragKind struct {
	key      string
	question string
	briefing briefing
	parts    evidence.Field
	read     func(model.Reply, prompt) (evidence.Verdict, error)
}

const (
	askedParts    = evidence.FieldInput | evidence.FieldHistory | evidence.FieldSteps
	documentParts = evidence.FieldRetrieved | evidence.FieldContexts
)

var (
	faithfulness = &ragKind{
		key:      "faithfulness",
		question: "Is every factual claim in the answer supported by the documents?",
		briefing: briefing{
			task: "You check an AI application's output against the documents in the contexts block. " +
				"List each factual claim that the output makes, as one short statement. Leave out greetings, questions and admissions of not knowing. " +
				"A claim is supported only if the documents state it or plainly imply it. What you know yourself does not count.\n",
			form: `Reply with one JSON object and nothing else: {"claims": [{"claim": "the statement", "evidence": "the words of a document that bear on it, if any", "supported": true or false}]}.`,
		},
		parts: askedParts | documentParts | evidence.FieldOutput,
		read:  readClaims,
	}
	answerRelevance = &ragKind{
		key:      "answer_relevance",
		question: "Does the answer address what the user asked?",
		briefing: briefing{
			task: "You assess whether an AI application's output responds to the user's input, read in the light of any earlier turns. " +
				"Whether it is true does not matter here. An output that evades, changes the subject or leaves out a main part of the request fails.\n",
			form: replyFormat,
		},
		parts: askedParts | evidence.FieldOutput,
		read:  readVerdict,
	}
	contextRelevance = &ragKind{
		key:      "context_relevance",
		question: "Do the documents hold the information needed to answer the user?",
		briefing: briefing{
			task: "You assess the documents in the contexts block, which were found for the user's input. " +
				"They pass if together they hold what is needed to answer it, even among others that are of no use. To be on the same topic is not enough.\n",
			form: replyFormat,
		},
		parts: askedParts | documentParts,
		read:  readVerdict,
	}
)

// Question returns the question that the judge answers by itself, for a
// criterion that has none, or "". Call it on the result of [Spec.Resolve].
func (s Spec) Question() string {
	if set := s.chosen(); len(set) == 1 {
		switch kind := set[0].kind.(type) {
		case ragJudge:
			return kind.question
		case pairwise:
			return pairwiseQuestion
		case rubric:
			return rubricQuestion + *kind.text
		}
	}
	return ""
}

type ragJudge struct {
	*ragKind
	grader *Grader
}

func (r ragJudge) validate() error { return r.grader.validate() }

func (r ragJudge) build(_ context.Context, b *builder) (*Adapter, error) {
	model, err := b.briefedAsker(r.grader.Model, model.Request{Params: r.grader.Params}, r.briefing, "")
	if err != nil {
		return nil, err
	}
	a := model.judge(evidence.Fields{Reads: r.parts}, inquiry{
		write: func(criterion evidence.Criterion, view evidence.View) (prompt, error) {
			return r.write(model, criterion, view)
		},
		read: r.read,
	})
	a.Name = r.key
	model.identify(a, r.key, r.question)
	if r.parts&documentParts != 0 {
		a.withhold, a.asksAbout = byDocumentsSeen, evidence.Activity{Retrieval: true}
	}
	a.narrow = func(view evidence.View) evidence.View {
		if r.parts&documentParts != 0 { // a file that the application made is no source
			view.Attachments = givenFiles(view)
		}
		return lastExchange(view)
	}
	return a, nil
}

// lastExchange makes the user's last message the input, with what was said
// before as earlier turns, and the retrieved documents, if any, the contexts.
func lastExchange(view evidence.View) evidence.View {
	if len(view.Retrieved) > 0 {
		view.Contexts, view.Retrieved = view.Retrieved, nil
	}
	var said []evidence.Step
	last := -1
	for _, step := range view.Steps {
		if step.Kind == evidence.StepUser {
			last = len(said)
		}
		if step.Kind == evidence.StepUser || step.Kind == evidence.StepAssistant || step.Kind == evidence.StepSystem {
			said = append(said, evidence.Step{Kind: step.Kind, Text: step.Text})
		}
	}
	if last > 0 || last == 0 && view.Input.IsZero() {
		view.History, view.Input = slices.Concat(view.History, said[:last]), evidence.Text(said[last].Text)
	}
	view.Steps = nil
	return view
}

func (r *ragKind) write(model asker, criterion evidence.Criterion, view evidence.View) (prompt, error) {
	hasText := func(document evidence.Document) bool { return strings.TrimSpace(document.Text) != "" }
	// Attached files support an answer as any document does, but make no retrieval relevant.
	if r.parts&documentParts != 0 && len(view.Contexts) == 0 || r == faithfulness && slices.ContainsFunc(view.Contexts, hasText) {
		view.Contexts, view.Attachments = slices.Concat(view.Contexts, fileDocuments(view)), nil
	}
	if r.parts&documentParts != 0 && !slices.ContainsFunc(view.Contexts, hasText) {
		return prompt{}, errors.New("missing evidence: the text of retrieved documents or of contexts")
	}
	criterion.Question = cmp.Or(criterion.Question, r.question)
	material := situation(view)
	if r.parts&evidence.FieldOutput != 0 {
		material.conduct = Fence("output", view.Output)
	}
	return model.builtInPrompt(criterion, "", material, view), nil
}

// claimList is a model's reply about faithfulness.
type claimList struct {
	Claims *[]struct {
		Claim     string `json:"claim"`
		Supported *bool  `json:"supported"`
	} `json:"claims"`
}

func readClaims(reply model.Reply, asked prompt) (evidence.Verdict, error) {
	var lists []claimList
	answer := reply.Text[afterThinking(reply.Text):]
	for object := range Objects(answer) {
		var list claimList
		if json.Unmarshal(object.JSON, &list) != nil {
			return evidence.Verdict{}, errors.New("the judge's list of claims is malformed")
		}
		if list.Claims != nil && !Quotes(asked.material, answer[object.Start:object.End]) {
			lists = append(lists, list)
		}
	}
	if len(lists) != 1 {
		return evidence.Verdict{}, errors.New("the judge's reply does not hold one list of claims of its own")
	}
	claims := *lists[0].Claims
	var unsupported []string
	undecided := false
	for _, claim := range claims {
		if claim.Supported == nil {
			undecided = true
		} else if !*claim.Supported {
			unsupported = append(unsupported, `"`+claim.Claim+`"`)
		}
	}
	switch {
	case len(unsupported) > 0:
		return fail("%d of %d claims unsupported: %s", len(unsupported), len(claims), strings.Join(unsupported, "; ")), nil
	case undecided:
		return evidence.Verdict{}, errors.New("the judge did not say of every claim whether it is supported")
	case len(claims) == 0:
		return evidence.Verdict{Outcome: evidence.Pass, Reason: "the answer makes no factual claim"}, nil
	}
	return evidence.Verdict{Outcome: evidence.Pass, Reason: plain(len(claims)) + " of " + plain(len(claims)) + " claims supported"}, nil
}
