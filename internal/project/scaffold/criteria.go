package scaffold

import (
	"cmp"
	"slices"
	"strings"
)

type criterion struct {
	name          string
	labels, judge *column
}

// guessCriteria makes a criterion of each thing that was labelled, with the
// likeliest judge. With no labels, each column of verdicts is a criterion.
func (l *layout) guessCriteria() {
	if l.classifies {
		l.names.unique(accuracyCriterion)
	}
	var labels []*column
	for _, c := range l.columns {
		switch {
		case !l.verdicts[c].given && (!l.isFree(c) || !l.readVerdicts(c)):
		case c.soundsLikeLabels() && c.parts == nil && (!l.verdicts[c].given || !l.lacksOutputs):
			labels = append(labels, c)
		default:
			l.judges = append(l.judges, l.claim(c))
		}
	}
	topics := map[string]bool{}
	for _, c := range labels {
		switch topic := cmp.Or(l.subjectOf(c, c.topic()), "correct"); {
		case !c.mentions(personWords) && c.topic() != "" && !l.hasJudgeOf(c): // as a model's hallucination_label
			l.judges = append(l.judges, l.claim(c))
		case !l.bearsOutLabels(c):
			l.leftOut[c] = "nothing shows that it grades the output"
		case topics[topic]:
			l.leftOut[c] = "labels too, for the same question as another column"
		default:
			topics[topic] = true
			l.criteria = append(l.criteria, criterion{name: l.names.unique(topic), labels: l.claim(c)})
		}
	}
	for i, c := range l.criteria {
		if c.labels != nil {
			l.criteria[i].judge = l.judgeOf(c.labels)
		}
	}
	l.criteriaFromJudges()
	l.criteriaFromPairs()
	l.checkAccuracy()
}

// soundsLikeLabels is false for a name such as matches_ground_truth or llm_label.
func (c *column) soundsLikeLabels() bool {
	if c.mentions([]string{"human", "manual"}) {
		return true
	}
	return c.mentions(labelWords) && !c.mentions(judgeWords) && (!c.mentions(checkWords) || c.mentions(personWords))
}

// criteriaFromJudges puts a verdict on the whole case first, where the report leads with it.
func (l *layout) criteriaFromJudges() {
	labelled := len(l.criteria) > 0
	for _, judge := range l.judges {
		given := l.verdicts[judge].given
		if labelled && (!given || l.isUsed(judge)) {
			continue
		}
		l.leftOut[judge] = l.doubtAbout(judge)
		if l.leftOut[judge] != "" {
			continue
		}
		title := strings.TrimSuffix(strings.TrimSuffix(judge.title, "_result"), ".passed")
		at := len(l.criteria)
		if given || judge.isOverallVerdict() && (at == 0 || !l.leads(l.criteria[0].judge)) {
			at = 0
		}
		l.criteria = slices.Insert(l.criteria, at, criterion{name: l.names.unique(l.subjectOf(judge, title)), judge: judge})
	}
}

func (l *layout) leads(judge *column) bool {
	return l.verdicts[judge].given || judge.isOverallVerdict()
}

func (l *layout) leadsWithOverall() bool {
	return l.criteria[0].judge != nil && l.leads(l.criteria[0].judge)
}

func (l *layout) hasJudgeOf(labels *column) bool {
	return slices.ContainsFunc(l.judges, func(judge *column) bool { return judge.topic() == labels.topic() })
}

func (l *layout) isUsed(judge *column) bool {
	return slices.ContainsFunc(l.criteria, func(c criterion) bool { return c.judge == judge })
}

// subjectOf names what passes: not_toxic, for a column in which toxic is true.
func (l *layout) subjectOf(c *column, name string) string {
	if l.verdicts[c].negated {
		return "not_" + name
	}
	return name
}

// judgeOf prefers a column about the labels' topic, then one that names a judge. A column about
// something else will do only if no other labels are about that, and it agrees with these.
func (l *layout) judgeOf(labels *column) (best *column) {
	bestRank := 0
	for _, c := range l.judges {
		rank, topic := 0, c.topic()
		hasOwnLabels := slices.ContainsFunc(l.criteria, func(other criterion) bool { return other.labels != nil && other.labels.topic() == topic })
		switch {
		case topic == labels.topic() || topic == "correct" && labels.topic() == "":
			rank = 3
		case hasOwnLabels || len(l.criteria) > 1 && labels.topic() != "":
		case topic == "" || l.compare(c, labels).isPositive():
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
