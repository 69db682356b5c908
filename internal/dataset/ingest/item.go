package ingest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/text/celltype"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// item reads the row's item, but for its metadata. It also returns the row's
// transcript, unless that went into the case.
func (m *mapper) item(r *row) (evidence.Item, []evidence.Step) {
	input := r.value(fieldInput)
	item := evidence.Item{
		Name: read(r, fieldID, parseName),
		Case: evidence.Case{
			History:     read(r, fieldHistory, parseSteps),
			Contexts:    read(r, fieldContexts, parseDocuments),
			Fixtures:    read(r, fieldFixtures, unpack),
			Participant: read(r, fieldParticipant, parseParticipant),
			Attachments: read(r, fieldAttachments, m.attachments),
			Source:      r.capturedSource(),
		},
		Reference: read(r, fieldReference, func(v evidence.Value) (evidence.Value, error) { return parseReference(v, r.Untyped) }),
		Relevant:  read(r, fieldRelevant, parseRelevant),
		Expect:    read(r, fieldExpect, parseExpect),
		Group:     read(r, fieldGroupID, parseName),
		Tags:      read(r, fieldTags, parseNames),
	}
	if !celltype.IsEmpty(input) {
		setInput(&item.Case, input, r.Untyped)
	}
	transcript := r.moveUnread(&item.Case, m.conversation(r, &item.Case))
	if p := item.Case.Participant; item.Case.Input.IsZero() && p != nil && len(p.Turns) > 0 {
		item.Case.Input, p.Turns = evidence.Text(p.Turns[0]), p.Turns[1:]
		if len(p.Turns) == 0 && p.Model+p.Persona+p.Goal == "" {
			item.Case.Participant = nil
		}
	}
	return item, transcript
}

func setInput(c *evidence.Case, input evidence.Value, untyped bool) {
	parsed := input
	if untyped {
		parsed = celltype.Structured(input)
	}
	if isList(parsed) && len(c.History) == 0 && strings.Contains(parsed.String(), `"role":`) {
		if steps, err := model.Steps(parsed); err == nil && endsWithUser(steps) {
			setPrompt(c, steps)
			return
		}
	}
	switch {
	case isObject(parsed):
		c.Input = parsed
	case input.IsText() || isList(input):
		c.Input = input
	default: // a number is the same question in a CSV file and in a YAML file
		c.Input = evidence.Text(input.String())
	}
}

// parseReference reads a cell as a list only if that is a list of texts: other
// JSON may well be the very answer that is wanted.
func parseReference(v evidence.Value, untyped bool) (evidence.Value, error) {
	if !untyped || !celltype.IsBracketed(v) {
		return v, nil
	}
	list := celltype.Unpacked(v)
	if list.IsText() && pythonList.MatchString(strings.TrimSpace(v.String())) {
		return v, errPythonList
	}
	var answers []string
	if isList(list) && json.Unmarshal(list.JSON(), &answers) == nil {
		return list, nil
	}
	return v, nil
}

func parseExpect(v evidence.Value) ([]evidence.Value, error) {
	checks, err := members(v)
	if err != nil {
		return nil, err
	}
	if celltype.Unpacked(v).IsText() || slices.ContainsFunc(checks, func(check evidence.Value) bool { return !isObject(check) && !check.IsText() }) {
		return nil, fmt.Errorf(`%.60q is not a list of checks: write one like [{"icontains": "30 days"}]; a right answer goes in reference`, v)
	}
	return checks, nil
}

func parseParticipant(v evidence.Value) (*evidence.Participant, error) {
	v, err := unpack(v)
	if err != nil {
		return nil, err
	}
	participant := new(evidence.Participant)
	switch {
	case isObject(v):
		err = yamlfile.DecodeValue(v, participant)
		if keys, _ := v.Any().(map[string]any); keys["python"] != nil || keys["javascript"] != nil || keys["command"] != nil {
			err = errors.New("a dataset cannot name code to run: name the function under participant in the arm's environment")
		}
	case isList(v):
		if participant.Turns, err = parseTexts(v); len(participant.Turns) == 0 {
			participant = nil
		}
	default:
		err = fmt.Errorf(`%.60q is not a participant: write a list of turns, or an object with a goal; or list the column under metadata`, v)
	}
	return participant, err
}

// checkKind fails a row that does not have the shape of its dataset's kind.
func (m *mapper) checkKind(r *row, mapped Row) {
	if m.Kind != "" && m.Kind != evidence.Agent && mapped.Item.Case.Participant != nil {
		r.fail(fieldParticipant, fmt.Errorf("a %s dataset has none: set kind: agent", m.Kind))
	}
	has := func(f field) bool { return !r.peek(f).IsZero() }
	switch {
	case m.Kind == evidence.Pairwise && has(fieldOutputA) && !has(fieldOutputB):
		m.require(r, fieldOutputB)
	case m.Kind == evidence.Pairwise && has(fieldOutputB) && !has(fieldOutputA):
		m.require(r, fieldOutputA)
	case m.Kind == evidence.RAG && !m.executions && !slices.ContainsFunc([]field{fieldContexts, fieldRetrieved, fieldRelevant, fieldReference}, has):
		r.fail(fieldContexts, errors.New("a rag row needs contexts, retrieved, relevant or a reference, even if empty: map one under fields, or leave out kind"))
	}
}
