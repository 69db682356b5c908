package scaffold

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/dataset/tabular"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// What people call their columns, the likeliest first.
var (
	inputNames = strings.Fields("input question user_input query prompt instruction user_message user_query user_question inputs request message task text")
	// An answer beside any other of these is the right answer, not the given one.
	outputNames = strings.Fields(`output response actual_output model_output completion prediction model_answer generated_answer
		model_response llm_output llm_response ai_response bot_response bot_answer actual reply outputs generation answer`)
	referenceNames = strings.Fields(`reference references reference_answer reference_output gold gold_answer gold_answers golden_answer expected
		expected_output expected_answer expected_response ground_truth ground_truths ideal target correct_answer answer answers`)
	messagesNames = strings.Fields("messages traj trajectory transcript conversation conversations chat")
	repeatNames   = strings.Fields("trial epoch")
	groupNames    = strings.Fields("task_id conversation_id session_id thread_id")
	systemNames   = strings.Fields("system arm variant model model_name model_id system_name prompt_version version experiment config app")

	labelWords = strings.Fields("human humans manual annotator annotation expert reviewer rater sme person label labels gold truth ground")
	judgeWords = strings.Fields("judge judges grader llm gpt claude gemini auto model verdict evaluator")
	// fillerWords say nothing of what a verdict is about.
	fillerWords = strings.Fields("is pass passed result score grade rating eval review judgment judgement ok")
	// ownFields are read under their own names, so they play no other part.
	ownFields = strings.Fields("id group_id repeat tags error latency_ms cost_usd")

	identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	word       = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\pL+|\pN+`)
)

func words(name string) []string {
	found := word.FindAllString(name, -1)
	for i := range found {
		found[i] = strings.ToLower(found[i])
	}
	return found
}

func (c *column) mentions(wanted []string) bool {
	return slices.ContainsFunc(c.words, func(w string) bool { return slices.Contains(wanted, w) })
}

// topic is what a column of verdicts is about: helpful, for human_helpful.
func (c *column) topic() string {
	return strings.Join(slices.DeleteFunc(slices.Clone(c.words), func(w string) bool {
		return slices.Contains(slices.Concat(labelWords, judgeWords, fillerWords), w) || strings.Trim(w, "0123456789") == ""
	}), "_")
}

// layout is the part that each column is taken to play. Any may be nil.
type layout struct {
	*survey
	input, output, reference, system, messages, repeat, group *column
	// wide is for a file with a column of outputs for each system.
	wide []wideSystem

	criteria []criterion
	judges   []*column
	// spareLabels answer a question that another column of labels already does.
	spareLabels []*column
	taken       map[*column]bool
}

type criterion struct {
	name          string
	labels, judge *column
}

func guessLayout(s *survey, options Options) (*layout, error) {
	l := &layout{survey: s, taken: map[*column]bool{}}
	for _, named := range []struct {
		name string
		into **column
	}{{options.Input, &l.input}, {options.Output, &l.output}} {
		if named.name == "" {
			continue
		}
		i := tabular.Index(s.names(), named.name)
		if i < 0 {
			return nil, fmt.Errorf("there is no column %q%s", named.name, yamlfile.Choices(named.name, s.names()))
		}
		*named.into = s.byName[s.names()[i]]
		l.taken[*named.into] = true
	}
	for _, name := range ownFields {
		l.take([]string{name}, isFilled)
	}
	if l.input == nil {
		l.input = l.take(inputNames, isFilled)
	}
	if l.output == nil {
		l.output = l.take(outputNames, isFilled)
	}
	l.messages = l.take(messagesNames, func(c *column) bool { return isFilled(c) && (c.name == "messages" || c.holdsMessages()) })
	if s.byName["group_id"] == nil {
		l.group = l.take(groupNames, isFilled)
	}
	if s.byName["repeat"] == nil {
		l.repeat = l.take(repeatNames, isFilled)
	}
	if l.input == nil && l.messages == nil {
		return nil, notice.Errorf(notice.Ambiguous, "no column looks like the input").
			Advise("name it with %s, and the output with %s (the columns are %s)", notice.Input, notice.Output, strings.Join(s.names(), ", "))
	}
	// A gold column of yes and no holds labels, unless the outputs are yes and no too.
	l.reference = l.take(referenceNames, func(c *column) bool {
		return isFilled(c) && (!c.holdsVerdicts() || l.output == nil || l.output.holdsVerdicts())
	})
	l.system = l.take(systemNames, func(c *column) bool { return c.filled == s.rows && namesSystems(c) })
	if l.output == nil && l.messages == nil {
		l.guessWide()
	}
	if len(l.wide) > 0 {
		return l, nil
	}
	l.guessCriteria()
	if !l.recorded() && slices.ContainsFunc(l.criteria, func(c criterion) bool { return c.labels != nil }) {
		return nil, notice.Errorf(notice.Ambiguous, "the file has labels, but no column looks like the output").
			Advise("name it with %s (the columns are %s)", notice.Output, strings.Join(s.names(), ", "))
	}
	return l, nil
}

func isFilled(c *column) bool { return c.filled > 0 }

func namesSystems(c *column) bool {
	const longestName = 80 // anything longer is a system prompt
	for _, value := range c.distinct {
		if text := value.String(); len(text) > longestName || !value.IsText() && strings.ContainsAny(text, "[{") {
			return false
		}
	}
	return len(c.distinct) > 1 && len(c.distinct) <= maxSystems
}

// recorded reports whether the file holds outputs, and not only cases.
func (l *layout) recorded() bool { return l.output != nil || l.messages != nil || len(l.wide) > 0 }

// take claims the first free and suitable column that has one of the names.
func (l *layout) take(names []string, suits func(*column) bool) *column {
	for _, name := range names {
		for _, c := range l.columns {
			if !l.taken[c] && !c.nested && strings.Join(c.words, "_") == name && suits(c) {
				l.taken[c] = true
				return c
			}
		}
	}
	return nil
}

// guessCriteria makes a criterion of each thing that was labelled, with the
// likeliest judge. With no labels, each column of verdicts is a criterion.
func (l *layout) guessCriteria() {
	names := namer{"all": true, "expectations": true}
	topics := map[string]bool{}
	for _, c := range l.columns {
		switch topic := cmp.Or(c.topic(), "correct"); {
		case l.taken[c] || !c.holdsVerdicts():
		case !c.mentions(labelWords) || c.mentions(judgeWords) && !c.mentions([]string{"human", "manual"}):
			l.judges = append(l.judges, c)
		case topics[topic]:
			l.spareLabels = append(l.spareLabels, c)
		default:
			topics[topic] = true
			l.criteria = append(l.criteria, criterion{name: names.unique(topic), labels: c})
		}
	}
	for i := range l.criteria {
		l.criteria[i].judge = l.judgeOf(l.criteria[i].labels, topics)
	}
	if len(l.criteria) == 0 {
		for _, judge := range l.judges {
			l.criteria = append(l.criteria, criterion{name: names.unique(judge.name), judge: judge})
		}
	}
}

// judgeOf prefers a column about the labels' topic, then one that names a judge.
// It never takes one that is about what other labels are about.
func (l *layout) judgeOf(labels *column, topics map[string]bool) (best *column) {
	bestRank := 0
	for _, c := range l.judges {
		rank := 0
		if topic := c.topic(); topic == labels.topic() || topic == "correct" && labels.topic() == "" {
			rank = 3
		} else if !topics[topic] && (len(topics) == 1 || labels.topic() == "") {
			rank = 1
		}
		if rank > 0 && c.mentions(judgeWords) {
			rank++
		}
		if rank > bestRank {
			best, bestRank = c, rank
		}
	}
	return best
}

// probabilityOf returns the column that has a judge's probability of PASS, or nil.
func (l *layout) probabilityOf(judge *column) *column {
	for _, c := range l.columns {
		for _, suffix := range []string{"prob", "probability"} {
			if slices.Equal(c.words, append(slices.Clip(judge.words), suffix)) && c.holdsProbabilities() {
				return c
			}
		}
	}
	return nil
}

// partlyLabelled returns a column of labels that some rows lack, or nil.
func (l *layout) partlyLabelled() *column {
	for _, system := range l.wide {
		if system.labels != nil && system.labels.filled < l.rows {
			return system.labels
		}
	}
	for _, c := range l.criteria {
		if c.labels != nil && c.labels.filled < l.rows {
			return c.labels
		}
	}
	return nil
}

// namer hands out names that are fit for a project, each once.
type namer map[string]bool

var notInName = regexp.MustCompile(`[^\pL\pN_.-]+`)

func (n namer) unique(text string) string {
	base := cmp.Or(strings.Trim(notInName.ReplaceAllString(text, "-"), "-."), "unnamed")
	name := base
	for i := 2; n[name]; i++ {
		name = fmt.Sprintf("%s-%d", base, i)
	}
	n[name] = true
	return name
}
