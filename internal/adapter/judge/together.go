package judge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// Peer is a criterion of an evaluation, with what decides whether a judge asks it
// together with others.
type Peer struct {
	Criterion evidence.Criterion
	When      string
	Judge     Spec
}

var togetherBriefing = briefing{
	task: "You assess what an AI application did, by answering numbered questions about it. " +
		"Answer each question alone, whatever your other answers: length, confidence and style count only if it asks about them. " +
		referenceRule,
	form: `Reply with one JSON object for each question, each on its own line, and nothing else: ` +
		`{"question": 1, "reason": "one or two sentences that cite the evidence", "verdict": "PASS, FAIL or UNKNOWN"}. ` + verdictMeanings,
}

// structuredTogetherForm asks for one object, since a schema can describe no more.
const structuredTogetherForm = `Reply with one JSON object and nothing else, which holds an answer for each question: {"answers": [` +
	`{"question": 1, "reason": "one or two sentences that cite the evidence", "verdict": "PASS, FAIL or UNKNOWN"}]}. ` + verdictMeanings

const togetherSchema = `{"type": "object", "additionalProperties": false, "required": ["answers"], "properties": {"answers": {"type": "array", "items":
	{"type": "object", "additionalProperties": false, "required": ["question", "reason", "verdict"], "properties": {
		"question": {"type": "integer"}, "reason": {"type": "string"}, "verdict": {"type": "string", "enum": ["PASS", "FAIL", "UNKNOWN"]}}}}}}`

// member is a criterion that a judge asks together with others. It has no name, so
// that renaming or moving a criterion changes no request.
type member struct {
	Question string `json:"question"`
	Guidance string `json:"guidance,omitempty"`
	When     string `json:"when,omitempty"`
	when     *When
}

func (m member) compare(other member) int {
	return cmp.Or(cmp.Compare(m.Question, other.Question), cmp.Compare(m.Guidance, other.Guidance), cmp.Compare(m.When, other.When))
}

func (m ModelSpec) validateTogether() error {
	switch {
	case !m.Together:
		return nil
	case m.Examples > 0:
		return errors.New("examples belong to one criterion, so a judge that has them cannot ask several together: remove together or examples")
	case m.Template != "" || m.TemplateFile != "":
		return errors.New("a template asks one question, so it cannot be asked together with others: remove together, or put the template's rules in instructions")
	}
	return nil
}

// buildTogether returns the judge that asks all its criteria in one call. A verdict
// may depend on the other questions, so the ID covers them.
func (m ModelSpec) buildTogether(b *builder) (*Adapter, error) {
	if b.keys.PromptOrder == QuestionFirst {
		return nil, yamlfile.At(errors.New("questions that are asked together always follow the material: remove together or prompt_order"), "together")
	}
	members, err := b.members(m)
	if err != nil {
		return nil, err
	}
	request, briefing := model.Request{Params: m.Params, Logprobs: m.Logprobs}, togetherBriefing
	if m.Structured {
		request.Schema, _ = evidence.ParseValue([]byte(togetherSchema))
		briefing.form = structuredTogetherForm
	}
	asker, err := b.briefedAsker(m.Model, request, briefing, MaterialFirst)
	if err != nil {
		return nil, yamlfile.At(err, "model")
	}
	a := asker.adapter(evidence.Fields{Reads: materialParts})
	a.narrow, a.answersQuestion = withoutRepetition, true
	asker.identify(a, "together", members)
	plain := *a // without the needs that one criterion may add
	a.pose = func(criterion evidence.Criterion, shown, full evidence.View) (*modelCall, error) {
		own := evidence.Criterion{Question: criterion.Question, Guidance: criterion.Guidance}
		questions := plain.applicable(members, own, full)
		p := asker.materialFirst(materialOf(shown), numbered(questions), shown)
		c := asker.newCall(p, shown)
		c.answers, c.wanted = len(questions), slices.Index(questions, own)
		c.questions = questions
		c.read = func(reply model.Reply) ([]evidence.Verdict, error) { return readAnswers(reply, p, len(questions)) }
		return c, nil
	}
	return a, nil
}

// applicable returns the questions that the judge would be asked about a view, each
// once. Own is among them whatever its condition, as it is being asked.
func (a *Adapter) applicable(members []member, own evidence.Criterion, view evidence.View) (questions []evidence.Criterion) {
	for _, m := range members {
		question := evidence.Criterion{Question: m.Question, Guidance: m.Guidance}
		holds, err := m.when.Holds(view) // a fault is reported under that criterion
		if question == own || holds && err == nil && a.whyNotAsk(question, view) == "" {
			questions = append(questions, question)
		}
	}
	return slices.Compact(questions)
}

func numbered(questions []evidence.Criterion) string {
	var text strings.Builder
	for i, q := range questions {
		fmt.Fprintf(&text, "Question %d: %s\n%s", i+1, indented.Replace(q.Question), labelled("Guidance", indented.Replace(q.Guidance)))
	}
	return text.String()
}

// members returns the criteria that a judge asks together, in an order of their own. A
// judge that is on trial, and that no criterion has yet, gets those that share the
// present judge of the criterion that it is tried on.
func (b *builder) members(m ModelSpec) ([]member, error) {
	own := Peer{Criterion: b.criterion}
	if i := slices.IndexFunc(b.env.Peers, func(p Peer) bool { return p.Criterion == b.criterion }); i >= 0 {
		own = b.env.Peers[i]
	}
	peers := b.env.peersWith(modelJudgeKey(m, b.keys))
	if len(peers) == 0 {
		peers = b.env.peersWith(b.env.modelJudgesIn(own.Judge, PromptKeys{}, nil)...)
	}
	var members []member
	for _, peer := range append(peers, own) {
		when, err := NewWhen(peer.When)
		if err != nil {
			return nil, fmt.Errorf("criterion %s: when: %w", peer.Criterion.Name, err)
		}
		members = append(members, member{peer.Criterion.Question, peer.Criterion.Guidance, when.String(), when})
	}
	slices.SortFunc(members, member.compare)
	return slices.CompactFunc(members, func(a, b member) bool { return a.compare(b) == 0 }), nil
}

// peersWith returns the criteria whose judge holds any of some model judges.
func (e Env) peersWith(keys ...evidence.ID) (peers []Peer) {
	for _, peer := range e.Peers {
		held := e.modelJudgesIn(peer.Judge, PromptKeys{}, nil)
		if slices.ContainsFunc(held, func(key evidence.ID) bool { return slices.Contains(keys, key) }) {
			peers = append(peers, peer)
		}
	}
	return peers
}

// modelJudgeKey is equal for model judges that are written alike, under any name or none.
func modelJudgeKey(m ModelSpec, keys PromptKeys) evidence.ID {
	return evidence.Hash("model judge", []any{m, keys.Instructions})
}

// modelJudgesIn returns the key of each model judge that a judge may ask. Within lists
// the names being followed.
func (e Env) modelJudgesIn(spec Spec, outer PromptKeys, within []string) (found []evidence.ID) {
	keys := spec.within(outer)
	if spec.asksModel() {
		return []evidence.ID{modelJudgeKey(spec.ModelSpec, keys)}
	}
	inner := slices.Concat(spec.All, spec.Any)
	switch name := spec.Name + spec.Use; {
	case name != "" && !slices.Contains(within, name):
		inner, within = []Spec{e.Named[name]}, append(slices.Clip(within), name)
	case spec.Not != nil:
		inner = []Spec{*spec.Not}
	case spec.Cascade != nil:
		inner = []Spec{spec.Cascade.Cheap, spec.Cascade.Strong}
	}
	for _, part := range inner {
		found = append(found, e.modelJudgesIn(part, keys, within)...)
	}
	return found
}
