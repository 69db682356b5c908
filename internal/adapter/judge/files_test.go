package judge_test

import (
	"encoding/base64"
	"regexp"
	"strings"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
)

func attached(name, mediaType, content string) evidence.Step {
	return evidence.Step{Kind: evidence.StepAttachment, Attachment: &evidence.Attachment{
		Name: name, MediaType: mediaType, Digest: evidence.HashBytes([]byte(content)), Content: []byte(content),
	}}
}

// viewsWith returns a view for each place where a file can be.
func viewsWith(file evidence.Step) map[string]evidence.View {
	asked, answer := evidence.Step{Kind: evidence.StepUser, Text: "Sum it up"}, evidence.Step{Kind: evidence.StepAssistant, Text: "Ten"}
	view := func(c evidence.Case, steps ...evidence.Step) evidence.View {
		c.Input, c.Contexts = evidence.Text(asked.Text), []evidence.Document{{Text: "A note"}}
		v := evidence.NewView(evidence.Item{Case: c}, evidence.Execution{Trace: evidence.Trace{Steps: steps}})
		v.Attachments = c.Attachments
		return v
	}
	return map[string]evidence.View{
		"the steps":       view(evidence.Case{Attachments: []evidence.Attachment{*file.Attachment}}, asked, file, answer),
		"the case alone":  view(evidence.Case{Attachments: []evidence.Attachment{*file.Attachment}}, asked, answer),
		"an earlier turn": view(evidence.Case{History: []evidence.Step{asked, file, answer}}, asked, answer),
	}
}

func TestFilesReachEveryModelJudge(t *testing.T) {
	env, model := scripted(t, `[{verdict: PASS}]`)
	reviewer, err := judge.NewReviewer("m", evidence.Fields{}, env)
	if err != nil {
		t.Fatal(err)
	}
	judges := map[string]*judge.Adapter{"reviewer": reviewer}
	for _, source := range []string{
		`model: m`, `rubric: Is faithful`, `faithfulness: m`, `answer_relevance: m`, `context_relevance: m`, `pairwise: m`,
		`{model: m, template: "{{output}}"}`, `{model: m, template: "{{material}}"}`,
		`cascade: {cheap: {model: m, logprobs: true}, strong: {model: big}, threshold: 1}`,
	} {
		judges[source] = build(t, source, env)
	}
	lost := attached("lost.txt", "text/plain", "gone")
	lost.Attachment.Content = nil
	for name, a := range judges {
		each := func(file evidence.Step, check func(place string, verdict evidence.Verdict)) {
			for place, view := range viewsWith(file) {
				if name == `pairwise: m` {
					view = judge.Pair(view, "Nine", "Ten")
				}
				check(place, verdictOf(t.Context(), t, a, view))
			}
		}
		each(attached("bill.txt", "text/plain", "TOTAL-TEN"), func(place string, _ evidence.Verdict) {
			fenced := regexp.MustCompile(`(?s)<(attachment|contexts)-[a-z]{6}>[^<]*TOTAL-TEN[^<]*</(attachment|contexts)-`)
			if text := model.lastPrompt(t); !fenced.MatchString(text) || strings.Count(text, "TOTAL-TEN") != 1 {
				t.Errorf("%s is not shown a text in %s once, in a fence:\n%s", name, place, text)
			}
		})
		for _, mediaType := range []string{"application/pdf", "image/png"} {
			each(attached("bill", mediaType, "bytes"), func(place string, _ evidence.Verdict) {
				if n := strings.Count(model.lastRequest(), mediaType+";base64,"+base64.StdEncoding.EncodeToString([]byte("bytes"))); n != 1 {
					t.Errorf("%s is sent %s in %s %d times", name, mediaType, place, n)
				}
			})
		}
		calls := model.calls()
		for _, file := range []evidence.Step{attached("bill.docx", "application/zip", "PK"), attached("old.txt", "text/plain", "\xe9"), lost} {
			each(file, func(place string, verdict evidence.Verdict) {
				if verdict.Outcome != evidence.Unknown || !strings.Contains(verdict.Reason, file.Attachment.Name) || model.calls() != calls {
					t.Errorf("%s gives %s for %s in %s", name, written(verdict), file.Attachment.Name, place)
				}
			})
		}
	}
}

func TestOnlyVerdictsReachedWithoutAFileLoseTheirKeys(t *testing.T) {
	env, _ := scripted(t, `[{verdict: PASS}]`)
	a := build(t, `{model: m, prompt_order: question_first}`, env)
	for mediaType, kept := range map[string]bool{"image/png": true, "text/plain": false, "application/pdf": false} {
		view := viewsWith(attached("bill", mediaType, "bytes"))["the steps"]
		cache := memoryCache{evidence.VerdictKey(correct.ID(), a.ID, view.Select(a.Needs())): {Outcome: evidence.Fail}}
		if got := verdictOf(judge.WithCache(t.Context(), cache), t, a, view).Outcome == evidence.Fail; got != kept {
			t.Errorf("with %s the key is that of the steps alone: %v, want %v", mediaType, got, kept)
		}
	}
}

func TestAFileThatTheApplicationMadeIsNoSource(t *testing.T) {
	env, _ := scripted(t, `[{verdict: PASS}]`)
	view := evidence.View{Steps: []evidence.Step{{Kind: evidence.StepAssistant, Text: "Ten"}, attached("own.txt", "text/plain", "Ten")}}
	if got := verdictOf(t.Context(), t, build(t, `faithfulness: m`, env), view); !strings.HasPrefix(written(got), "UNKNOWN missing evidence") {
		t.Errorf("got %s", written(got))
	}
}

func TestARecordedPromptReachesTheJudge(t *testing.T) {
	env, model := scripted(t, `[{verdict: PASS}]`)
	for source, steps := range map[string]string{
		`model: m`:            `[{kind: user, text: "Closed on Sundays. Hours?"}, {kind: assistant, text: a}]`,
		`answer_relevance: m`: `[{kind: system, text: Closed on Sundays}, {kind: user, text: "Hours?"}, {kind: assistant, text: a}]`,
	} {
		verdictOf(t.Context(), t, build(t, source, env), fromYAML[evidence.View](t, `{input: "Hours?", steps: `+steps+`}`))
		wantText(t, model.lastPrompt(t), []string{"Closed on Sundays"}, nil)
	}
}
