package evidence_test

import (
	"errors"
	"io"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay/evidence"
)

func fullView() evidence.View {
	item := evidence.Item{
		Case: evidence.Case{
			Input: evidence.Text("q"), History: []evidence.Step{{Kind: evidence.StepUser}},
			Contexts: []evidence.Document{{Text: "given"}}, Fixtures: evidence.Text("state"),
		},
		Reference: evidence.Text("a"), Relevant: map[string]float64{"d": 1}, Expect: []evidence.Value{evidence.Text("x")},
		Tags: []string{"t"}, Metadata: map[string]evidence.Value{"item": evidence.Text("1")},
	}
	view := evidence.NewView(item, evidence.Execution{
		Latency: 1500 * time.Microsecond, Usage: evidence.Usage{Calls: 1}.Plus(evidence.Usage{Cost: evidence.Dollars(0.25)}),
		Record: map[string]evidence.Value{"row": evidence.Text("2")},
		Trace: evidence.Trace{
			Steps: []evidence.Step{
				{Kind: evidence.StepAssistant, Text: "first"},
				{Kind: evidence.StepRetrieval, Documents: []evidence.Document{{ID: "d"}}},
				{Kind: evidence.StepAssistant, Text: "last"},
			},
			Observations: []evidence.Observation{{Subject: "balance"}, {Subject: "log", Lost: "timeout"}},
		},
	})
	view.Recorded = true
	return view
}

func TestAViewGathersTheEvidence(t *testing.T) {
	view := fullView()
	if view.Output != "last" || len(view.Retrieved) != 1 || len(view.Metadata) != 2 || *view.LatencyMS != 1.5 || *view.CostUSD != 0.25 {
		t.Errorf("got %+v", view)
	}
	unknown := evidence.NewView(evidence.Item{}, evidence.Execution{Latency: evidence.NoLatency, Usage: evidence.Usage{Calls: 2, Unmetered: 1}})
	if unknown.LatencyMS != nil || unknown.CostUSD != nil {
		t.Error("an unknown latency or cost became a number")
	}
}

func TestAJudgeSeesOnlyWhatItNeeds(t *testing.T) {
	view := fullView()
	// An empty output and an empty list of gaps count as present.
	always := evidence.View{}.Present()
	for _, name := range view.Present().Names() {
		part := evidence.FieldNamed(name)
		if got := view.Select(evidence.Fields{Reads: part}).Present(); got != part|always {
			t.Errorf("asking for %s shows %v", name, got.Names())
		}
	}
	narrow := view.Select(evidence.Fields{Metadata: []string{"row", "absent"}, Observed: []string{"balance"}})
	if narrow.Output != "" || len(narrow.Metadata) != 1 || len(narrow.Observations) != 1 {
		t.Errorf("got %+v", narrow)
	}
	if evidence.FieldNamed("answer") != 0 {
		t.Error("an unknown name is a field")
	}
}

func TestMissingEvidenceIsNamed(t *testing.T) {
	view := fullView()
	view.Reference, view.Gaps, view.Recorded = evidence.Value{}, []string{"log"}, false
	needs := evidence.Fields{
		Requires: evidence.FieldInput | evidence.FieldReference | evidence.FieldCapture | evidence.FieldRecorded,
		Observed: []string{"balance", "log", "never read"},
	}
	want := []string{"reference", "a complete capture", "a recorded row for this output", "the observation log", "the observation never read"}
	if diff := cmp.Diff(want, view.Lacks(needs)); diff != "" {
		t.Error(diff)
	}
	union := needs.Union(evidence.Fields{})
	if view.Lacks(union) != nil || union.Reads != needs.Requires|evidence.FieldObservations {
		t.Errorf("a union must read all and require nothing: %+v", union)
	}
}

func TestOnlyTheApplicationsOwnFailuresAreFailed(t *testing.T) {
	for status, want := range map[evidence.ExecutionStatus]bool{
		evidence.Crashed: true, evidence.TimedOut: true, evidence.Refused: true,
		evidence.Completed: false, evidence.TurnLimit: false, evidence.Interrupted: false,
	} {
		if status.Failed() != want {
			t.Errorf("%s failed: %v", status, !want)
		}
	}
	if err := error(&evidence.ApparatusError{Err: io.EOF}); !errors.Is(err, io.EOF) || err.Error() != "EOF" {
		t.Errorf("%v hides its cause", err)
	}
}
