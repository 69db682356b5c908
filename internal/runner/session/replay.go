package session

import (
	"bytes"
	"context"
	"regexp"

	"github.com/assay-eval/assay/evidence"
)

// Difference is a step that was not the same in a replay.
type Difference struct {
	// Step is its position in the recorded trace. For a step that only the replay
	// has, it is that of the recorded step before.
	Step int `json:"step"`
	// One of these is nil if only the other trace has the step.
	Recorded *evidence.Step `json:"recorded"`
	Replayed *evidence.Step `json:"replayed"`
}

// Replay drives the application through the user's turns of a recorded trace,
// in a new workspace with the same seed and clock. It calls no participant.
func (ex *Executor) Replay(ctx context.Context, c evidence.Case, repeat int, recorded evidence.Execution) ([]Difference, error) {
	var messages []string
	for _, step := range recorded.Trace.Steps {
		if step.Kind == evidence.StepUser {
			messages = append(messages, step.Text)
		}
	}
	fixed := plan{turns: max(len(messages), 1)}
	if len(messages) > 0 {
		fixed.fixed = messages[1:]
		if c.Input.String() != messages[0] { // an imported transcript need not open with its input
			c.Input = evidence.Text(messages[0])
		}
	}
	result, err := ex.executeUndisturbed(ctx, c, repeat, fixed)
	if err != nil {
		return nil, err
	}
	replayed := result.Trace.Steps
	if !recorded.Facts.Has(evidence.FactRelayed) {
		replayed = result.ownSteps // its model calls were not seen then, so they are no difference now
	}
	return Differences(recorded.Trace.Steps, replayed), nil
}

// Differences compares two conversations turn by turn, so that an extra step in
// one reply does not shift the next. It ignores what comes before the first turn,
// how turns were chosen, tool-call IDs, and the names of namespaces and workspaces.
func Differences(recorded, replayed []evidence.Step) (differences []Difference) {
	i, j := endOfReply(recorded, 0), endOfReply(replayed, 0)
	for i < len(recorded) || j < len(replayed) {
		recordedEnd, replayedEnd := endOfReply(recorded, i+1), endOfReply(replayed, j+1)
		for i < recordedEnd || j < replayedEnd {
			var d Difference
			if i < recordedEnd {
				d.Recorded, i = &recorded[i], i+1
			}
			if j < replayedEnd {
				d.Replayed, j = &replayed[j], j+1
			}
			d.Step = i
			if d.Recorded == nil || d.Replayed == nil || !bytes.Equal(essence(*d.Recorded), essence(*d.Replayed)) {
				differences = append(differences, d)
			}
		}
	}
	return differences
}

// endOfReply returns where the user next speaks, or else the end.
func endOfReply(steps []evidence.Step, from int) int {
	for from < len(steps) && steps[from].Kind != evidence.StepUser {
		from++
	}
	return min(from, len(steps))
}

// namespaces matches what [execution.isolate] makes, where it is no part of a longer word.
var namespaces = regexp.MustCompile(`(\\[nt]|[^a-zA-Z0-9])x[a-z2-7]{15}([^a-zA-Z0-9])`)

func essence(step evidence.Step) []byte {
	step.CallID, step.Choice = "", nil
	return namespaces.ReplaceAll(evidence.Canonical(step), []byte("$1$2"))
}
