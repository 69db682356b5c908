package judge

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
)

const reviewerInstructions = "You review one execution of an application as a whole, against the basis that you are given and nothing else. " +
	FenceRule + "\n\n" +
	"First decide whether the evidence is enough to tell. If it is not, the verdict is NOT_JUDGEABLE, and the reason says what is missing. " +
	"An observation that could not be read is missing evidence, and never the application's failure.\n" +
	"Otherwise the verdict is PASS or FAIL. For a FAIL, give the earliest step of the application that the evidence shows to be wrong, " +
	"even if only later evidence shows it, and quote a few words of that step exactly. " +
	"The reason says in one sentence what the application did there. It does not guess at a cause.\n\n" +
	`Reply with one JSON object: {"reason": "...", "step": 0, "quote": "...", "verdict": "PASS, FAIL or NOT_JUDGEABLE"}`

const reviewerReads = evidence.FieldHistory | evidence.FieldContexts | evidence.FieldFixtures | evidence.FieldSteps |
	evidence.FieldObservations | evidence.FieldReference | evidence.FieldExpect | evidence.FieldCapture

// missingEvidence begins the reason of every verdict that the evidence could not support.
const missingEvidence = "missing evidence: "

// NewReviewer returns a judge that has a model review whole traces. The criterion
// that it is given holds the basis as its guidance. [ReviewOf] reads its verdicts.
func NewReviewer(m string, needs evidence.Fields, env Env) (*Adapter, error) {
	asker, err := (&builder{env: env}).asker(m, model.Request{System: reviewerInstructions})
	if err != nil {
		return nil, err
	}
	needs.Reads |= reviewerReads
	a := asker.judge(needs, inquiry{write: writeReview, read: readReview})
	asker.identify(a, "reviewer", nil)
	a.cacheID = a.ID
	return a, nil
}

// ReviewOf returns the review that a reviewer's verdict stands for. An error says
// why the model's reply is none, which says nothing about the trace.
func ReviewOf(verdict evidence.Verdict) (evidence.ReviewVerdict, error) {
	switch {
	case verdict.Outcome == evidence.Pass:
		return evidence.ReviewPass, nil
	case verdict.Outcome == evidence.Fail:
		return evidence.ReviewFail, nil
	case verdict.Raw == "" && strings.HasPrefix(verdict.Reason, missingEvidence):
		return evidence.NotJudgeable, nil
	}
	return "", errors.New(verdict.Reason)
}

func writeReview(basis evidence.Criterion, view evidence.View) (prompt, error) {
	material := situation(view).String() +
		optional("expectations", entries(view.Expect, func(_ int, v evidence.Value) string { return "- " + v.String() })) +
		Fence("steps", Transcript(view.Steps)) +
		optional("observations", Observations(view.Observations)) + optional("not_captured", strings.Join(view.Gaps, "\n"))
	return prompt{beforeFiles: []string{"The basis:\n" + basis.Guidance + "\n\n" + material}, material: material, citable: view.Steps}, nil
}

type reviewReply struct {
	Verdict string  `json:"verdict"`
	Reason  string  `json:"reason"`
	Step    float64 `json:"step"`
	Quote   string  `json:"quote"`
}

func readReview(reply model.Reply, p prompt) (evidence.Verdict, error) {
	var given reviewReply
	text := reply.Text[afterThinking(reply.Text):]
	for object := range Objects(text) {
		var candidate reviewReply
		switch {
		case json.Unmarshal(object.JSON, &candidate, json.MatchCaseInsensitiveNames(true)) != nil, candidate.Verdict == "":
		case Quotes(p.material, text[object.Start:object.End]):
		case given.Verdict != "" && given != candidate:
			return evidence.Verdict{}, errors.New("the reply holds two different reviews")
		default:
			given = candidate
		}
	}
	verdict, err := evidence.ParseReviewVerdict(given.Verdict)
	switch {
	case err != nil && !strings.EqualFold(given.Verdict, evidence.Unknown.String()):
		return evidence.Verdict{}, errors.New("the reply holds no review of the model's own")
	case verdict == evidence.ReviewPass:
		return evidence.Verdict{Outcome: evidence.Pass, Reason: given.Reason}, nil
	case strings.TrimSpace(given.Reason) == "":
		return evidence.Verdict{}, errors.New("the review gives no reason")
	case verdict == evidence.ReviewFail:
		return evidence.Verdict{Outcome: evidence.Fail, Reason: given.Reason, Step: int(given.Step)}, given.checkCitation(p.citable)
	}
	return evidence.Verdict{Outcome: evidence.Unknown, Reason: missingEvidence + given.Reason}, nil
}

func (r reviewReply) checkCitation(steps []evidence.Step) error {
	if r.Step < 1 || r.Step > float64(len(steps)) || r.Step != float64(int(r.Step)) {
		return fmt.Errorf("the FAIL cites step %v, but the steps go from 1 to %d", r.Step, len(steps))
	}
	switch step := steps[int(r.Step)-1]; {
	case step.Kind == evidence.StepUser || step.Kind == evidence.StepSystem:
		return fmt.Errorf("the FAIL cites step %v, which is the %s's message and not something that the application did", r.Step, step.Kind)
	case squashed(r.Quote) == "":
		return fmt.Errorf("the FAIL quotes nothing from step %v", r.Step)
	case !Quotes(fmt.Sprintf("[%v] %s", r.Step, describeStep(step)), r.Quote):
		return fmt.Errorf("the FAIL quotes %s, which is not in step %v", quote(r.Quote), r.Step)
	}
	return nil
}
