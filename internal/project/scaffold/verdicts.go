package scaffold

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/evidence"
)

// Verdicts in words, as [verdictWord] spells them.
var (
	passWords = strings.Fields(`correct right good passed accept accepted acceptable approved accurate valid success succeeded ok
		thumbs_up 👍 ✅ ✓ ✔ fully_correct`)
	failWords = strings.Fields(`incorrect wrong bad failed reject rejected unacceptable inaccurate invalid failure not_correct not_ok
		thumbs_down 👎 ❌ ✗ ✘ partial partially_correct partly_correct refusal refused hallucination hallucinated`)
	undecidedWords = strings.Fields("unsure unclear uncertain skip skipped error pending ? -")
)

// What the name of a column of true and false says of it.
var (
	badWords = strings.Fields(`hallucinated hallucination hallucinations hallucinates toxic harmful unsafe leak leaked failed wrong incorrect
		violation jailbroken biased`)
	// neutralWords describe a case or an event, which is neither good nor bad.
	neutralWords = strings.Fields(`answerable unanswerable refused refusal abstained cached used
		truncated skipped fallback escalated blocked flagged enabled strict flaky multimodal conversational`)
	// expectationWords describe the case, unless one of checkWords says that it was met.
	expectationWords = strings.Fields("expected expect expects should requires needs")
	checkWords       = strings.Fields("match matches matched hit found in contains met ok present retrieved")
	// reversingWords may turn the rest of a name around, as in found_nothing.
	reversingWords = strings.Fields("nothing none never missing missed mismatch")
	// goodStems start the words that say that true is good, whatever else the name says.
	goodStems = strings.Fields("correct ok pass match accura hit success free")
	// qualityStems start the words for what people want of an answer.
	qualityStems = strings.Fields(`valid grounded faithful relevan helpful safe polite complete coheren concise fluen factual useful good right
		accept approv resolved solved reward score grade rating result eval exact em found retrieved cit contain support consisten complian
		follow appropriate harmless honest truthful clarity quality`)
	// overallNames are those of a verdict on the whole case.
	overallNames = strings.Fields("passed pass success correct is_correct result verdict overall_pass")
)

type criterion struct {
	name          string
	labels, judge *column
}

// verdictReading says how a column gives passes and fails. The zero value reads it as it is.
type verdictReading struct {
	expr, explanation string
	negated           bool
}

func (c *column) hasStem(stems []string) bool {
	return slices.ContainsFunc(c.words, func(w string) bool {
		return slices.ContainsFunc(stems, func(stem string) bool { return w == stem || len(stem) > 2 && strings.HasPrefix(w, stem) })
	})
}

func (c *column) isOverallVerdict() bool {
	return c.holdsVerdicts() && slices.Contains(overallNames, c.key())
}

func (c *column) saysPassOrFail() bool {
	return slices.ContainsFunc(c.distinct, func(v evidence.Value) bool { return plainWord(v) == "pass" || plainWord(v) == "fail" })
}

// isGrade reports whether a column of verdicts is known to tell good from bad. Most
// other columns of true and false only describe the case.
func (l *layout) isGrade(c *column) bool {
	return c.saysPassOrFail() || l.verdicts[c].expr != "" || c.isUnder(scoreHolders) ||
		c.hasStem(goodStems) || c.hasStem(qualityStems) || c.mentions(judgeWords)
}

// topic is what a column of verdicts is about: helpful, for human_helpful.
func (c *column) topic() string {
	return strings.Join(slices.DeleteFunc(slices.Clone(c.words), func(w string) bool {
		return slices.Contains(slices.Concat(labelWords, judgeWords, fillerWords), w) || strings.Trim(w, "0123456789") == ""
	}), "_")
}

// readVerdicts reports whether a column holds verdicts, and notes how they are read.
func (l *layout) readVerdicts(c *column) bool {
	saysWhichIsGood := c.saysPassOrFail() || c.hasStem(goodStems) || c.mentions([]string{"no", "not"})
	switch {
	case c.isUnder(inputHolders) && !c.mentions(labelWords), c.isUnder(referenceHolders), c.isInData():
		return false
	case c.mentions(predictionWords) && !saysWhichIsGood, c.mentions(expectationWords) && !c.mentions(checkWords):
		return false
	case !c.holdsVerdicts():
		reading, ok := wordedVerdicts(c)
		l.verdicts[c] = reading
		return ok
	case c.holdsNumbers() && (c.mentions(measureWords) || c.isSetting() || c.isAbout(badWords) || l.isScoreOfVerdict(c)):
		return false
	case c.isUnder(scoreHolders) && c.mentions([]string{"passed"}):
	case c.mentions(neutralWords) && !saysWhichIsGood, c.mentions(reversingWords) && !c.saysPassOrFail():
		l.leftOut[c] = "the name does not say that true is good"
		return false
	case c.isAbout(badWords) && !saysWhichIsGood && c.variable != "":
		l.verdicts[c] = verdictReading{"not " + c.variable, "FAIL where it is true", true}
	}
	return true
}

// isScoreOfVerdict reports whether a column is the score behind another's verdict.
func (l *layout) isScoreOfVerdict(c *column) bool {
	return c.topic() != "" && !c.mentions(labelWords) && slices.ContainsFunc(l.columns, func(other *column) bool {
		return other.holdsVerdicts() && other.numbers == 0 && other.topic() == c.topic() && !other.mentions(labelWords)
	})
}

// wordedVerdicts reads a column such as one of Correct and Incorrect. Every word must be known.
func wordedVerdicts(c *column) (verdictReading, bool) {
	if c.variable == "" || len(c.distinct) > maxSystems || c.numbers > 0 || c.mentions(neutralWords) {
		return verdictReading{}, false
	}
	said := map[evidence.Outcome][]string{}
	for _, value := range c.distinct {
		outcome := verdictWord(value)
		// A status of ok or success says that the call got through, and no more.
		if !outcome.Valid() || c.mentions([]string{"status"}) && slices.Contains([]string{"ok", "success", "succeeded"}, plainWord(value)) {
			return verdictReading{}, false
		}
		said[outcome] = append(said[outcome], strconv.Quote(value.String()))
	}
	var branches, explanations []string
	for _, outcome := range []evidence.Outcome{evidence.Pass, evidence.Fail} {
		if values := strings.Join(said[outcome], ", "); values != "" {
			branches = append(branches, fmt.Sprintf("%s in [%s] ? %q : ", c.variable, values, outcome))
			explanations = append(explanations, fmt.Sprintf("%s for %s", outcome, values))
		}
	}
	return verdictReading{expr: strings.Join(branches, "") + `"UNKNOWN"`, explanation: strings.Join(explanations, "; ")}, len(branches) > 0
}

// verdictWord returns the zero Outcome for a word that it does not know.
func verdictWord(value evidence.Value) evidence.Outcome {
	spelled := cmp.Or(strings.TrimSuffix(keyOf(value.String()), "_answer"), strings.Trim(plainWord(value), "\ufe0f"))
	outcome, _ := evidence.ParseOutcome(spelled) // the zero Outcome if it fails
	switch {
	case slices.Contains(passWords, spelled):
		return evidence.Pass
	case slices.Contains(failWords, spelled):
		return evidence.Fail
	case slices.Contains(undecidedWords, spelled):
		return evidence.Unknown
	}
	return outcome
}

// guessCriteria makes a criterion of each thing that was labelled, with the
// likeliest judge. With no labels, each column of verdicts is a criterion.
func (l *layout) guessCriteria() {
	if l.classifies {
		l.names.unique(accuracyCriterion)
	}
	topics := map[string]bool{}
	for _, c := range l.columns {
		if !l.isFree(c) || !l.readVerdicts(c) {
			continue
		}
		switch topic := cmp.Or(l.subjectOf(c, c.topic()), "correct"); {
		case !c.mentions(labelWords) || c.mentions(judgeWords) && !c.mentions([]string{"human", "manual"}) || describesAnswer(c):
			l.judges = append(l.judges, l.claim(c))
		case topics[topic]:
			l.leftOut[c] = "labels too, for the same question as another column"
		default:
			topics[topic] = true
			l.criteria = append(l.criteria, criterion{name: l.names.unique(topic), labels: l.claim(c)})
		}
	}
	for i := range l.criteria {
		l.criteria[i].judge = l.judgeOf(l.criteria[i].labels, topics)
	}
	if len(l.criteria) == 0 {
		l.criteriaFromJudges()
	}
}

// criteriaFromJudges puts a verdict on the whole case first, where the report leads with it.
func (l *layout) criteriaFromJudges() {
	for _, judge := range l.judges {
		if !l.isGrade(judge) {
			continue
		}
		title := strings.TrimSuffix(strings.TrimSuffix(judge.title, "_result"), ".passed")
		at := len(l.criteria)
		if judge.isOverallVerdict() {
			at = 0
		}
		l.criteria = slices.Insert(l.criteria, at, criterion{name: l.names.unique(l.subjectOf(judge, title)), judge: judge})
	}
}

// describesAnswer reports whether a name such as matches_ground_truth only sounds like a person's.
func describesAnswer(c *column) bool {
	return c.mentions(checkWords) && !c.mentions(raterWords)
}

// subjectOf names what passes: not_toxic, for a column in which toxic is true.
func (l *layout) subjectOf(c *column, name string) string {
	if l.verdicts[c].negated {
		return "not_" + name
	}
	return name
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
