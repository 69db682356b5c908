package scaffold

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/notice"
)

// Verdicts in words, as [verdictWord] spells them.
var (
	passWords = strings.Fields(`correct right good passed accept accepted acceptable approved accurate valid success succeeded ok
		thumbs_up 👍 ✅ ✓ ✔ fully_correct factual faithful grounded relevant supported`)
	failWords = strings.Fields(`bad reject rejected unacceptable inaccurate invalid failure thumbs_down 👎 ❌ ✗ ✘
		partial partially_correct partly_correct refusal refused unfaithful ungrounded irrelevant unsupported`)
	undecidedWords = strings.Fields("unsure unclear uncertain skip skipped error pending ? -")
	// callStatuses, as a status, say that the call got through and no more.
	callStatuses = strings.Fields("ok success succeeded completed")
	// plainVerdicts are verdicts in a column of any name. Approved or valid may be the application's own answer.
	plainVerdicts = strings.Fields("pass fail passed correct incorrect ✅ ❌")
)

// The words that the name of a column of verdicts is made of.
var (
	badWords = strings.Fields(`hallucinated hallucination hallucinations hallucinates toxic harmful unsafe leak leaked failed wrong incorrect
		violation jailbroken biased`)
	denials = strings.Fields("no not non")
	// expectationWords describe the case, unless one of checkWords says that it was met.
	expectationWords = strings.Fields("expected expect expects should requires needs")
	checkWords       = strings.Fields("match matches matched hit found in contains met ok present retrieved cited cites")
	// verdictEndings say that true is good, whatever the name is about.
	verdictEndings = strings.Fields("correct correctly correctness ok pass passed passes match matches matched accuracy accurate")
	// qualityStems start the words for what people want of an answer.
	qualityStems = strings.Fields(`correct ok pass match accura hit success valid grounded faithful relevan helpful safe polite complete coheren
		concise fluen factual useful good right accept approv resolved solved reward score grade rating result eval exact em found retrieved
		cit contain support consisten complian follow appropriate harmless honest truthful clarity quality`)
	// subjectWords say what a verdict is about, and leave its meaning as it is.
	subjectWords = strings.Fields(`has was are in at k top any all overall final answer answers response output retrieval source sources doc docs
		document file passage chunk page context keyword keywords fact facts tool tools format json sql schema task test tests execution exec partial strict
		expected gold reference ground truth instruction instructions policy tone semantic abstain abstention route routing detected flag check`)
	// signalWords say that something was noticed. Beside a good thing, as in safety_flag, that may be it or its lack.
	signalWords = strings.Fields("flag flags flagged detected alert warning issue issues")
	// procedureWords say that a check was made, and not how it came out.
	procedureWords = strings.Fields("evaluated graded scored")
	// overallNames are those of a verdict on the whole case.
	overallNames = strings.Fields(`passed pass success correct is_correct result verdict overall_pass overall_passed all_passed pass_fail
		case_pass case_passed test_pass test_passed`)
)

// verdictReading says how a column gives passes and fails. The zero value reads it as it is.
type verdictReading struct {
	expr, explanation string
	// said has the verdict for each cell, unless the cells spell their own.
	said map[string]evidence.Outcome
	// negated is set if the name is that of a fault.
	negated bool
	// given is set if the user said which values pass.
	given bool
}

// verdictAt returns the zero Outcome where a row has no verdict.
func (l *layout) verdictAt(c *column, row int) evidence.Outcome {
	reading := l.verdicts[c]
	if reading.said != nil {
		return reading.said[c.cell(row)]
	}
	outcome, _ := evidence.ParseOutcome(c.cell(row)) // the zero Outcome if it fails
	if reading.negated {
		return map[evidence.Outcome]evidence.Outcome{evidence.Pass: evidence.Fail, evidence.Fail: evidence.Pass}[outcome]
	}
	return outcome
}

func hasStem(word string, stems []string) bool {
	return slices.ContainsFunc(stems, func(stem string) bool { return word == stem || len(stem) > 2 && strings.HasPrefix(word, stem) })
}

func (c *column) namesQuality() bool {
	return slices.ContainsFunc(c.words, func(w string) bool { return hasStem(w, qualityStems) })
}

// namesDegree reports whether the name is of something that comes in amounts, as a score or groundedness does.
func (c *column) namesDegree() bool { return slices.ContainsFunc(c.words, degreeWord.MatchString) }

var degreeWord = regexp.MustCompile(`^(scores?|rating|grade|stars|points|level|rate|overall|.{3,}(ness|ity|[ae]nc[ey]|acy|ety))$`)

// namesYesOrNo reports whether the name asks a question with two answers, as is_safe and exact_match do.
func (c *column) namesYesOrNo() bool {
	return c.mentions(strings.Fields("is has was correct ok pass passed match matched em hit success verdict binary"))
}

func (c *column) isOverallVerdict() bool {
	return slices.Contains(overallNames, c.key()) || (c.key() == "status" || c.namesWholeCase()) && c.saysPassOrFail()
}

// namesWholeCase is true of overall_status and final_verdict, but not of final_answer_correct.
func (c *column) namesWholeCase() bool {
	return len(c.words) == 2 && slices.Contains([]string{"overall", "final"}, c.words[0]) &&
		slices.Contains([]string{"status", "result", "verdict", "outcome", "grade"}, c.words[1])
}

func (c *column) saysPassOrFail() bool {
	return slices.ContainsFunc(c.distinct, func(v evidence.Value) bool { return slices.Contains(plainVerdicts, bareWord(v)) })
}

// topic is what a column of verdicts is about: helpful, for human_helpful.
func (c *column) topic() string {
	return strings.Join(slices.DeleteFunc(slices.Clone(c.words), isAboutNothing), "_")
}

func isAboutNothing(word string) bool {
	return slices.Contains(slices.Concat(labelWords, judgeWords, fillerWords), word) || strings.Trim(word, "0123456789") == ""
}

// meaningOfTrue returns Pass or Fail, or Unknown if the name does not settle it. One word that is
// not known can turn a name around, as in contains_pii, cache_hit and attack_success.
func (c *column) meaningOfTrue() evidence.Outcome {
	name := c.words
	if last := words(c.lastKey); slices.ContainsFunc(last, func(w string) bool { return hasStem(w, qualityStems) && !isAboutNothing(w) }) {
		name = last // as in hallucination.grounded
	}
	var good, bad, denied, unknown bool
	for _, w := range name {
		switch {
		case slices.Contains(badWords, w):
			bad = true
		case slices.Contains(denials, w) || w == "free":
			denied = true
		case hasStem(w, qualityStems):
			good = true
		case !isAboutNothing(w) && !slices.Contains(subjectWords, w):
			unknown = true
		}
	}
	switch {
	case len(name) == 0, denied && !bad:
		return evidence.Unknown
	case slices.Contains(verdictEndings, name[len(name)-1]), name[0] == "correct", bad && denied:
		return evidence.Pass
	case bad && !unknown && !c.mentions([]string{"result", "test", "eval", "check"}):
		return evidence.Fail
	case c.mentions(signalWords), c.mentions(procedureWords):
		return evidence.Unknown
	case !bad && (c.isUnder([]string{"checks", "scores", "feedback"}) || !unknown && (good || c.topic() == "")):
		return evidence.Pass
	}
	return evidence.Unknown
}

// isGrade reports whether a column of verdicts is known to tell good from bad. Most
// other columns of true and false only describe the case.
func (l *layout) isGrade(c *column) bool {
	return l.verdicts[c].given || c.saysPassOrFail() || c.listsFailures() || c.meaningOfTrue() != evidence.Unknown
}

// readVerdicts reports whether a column holds verdicts, and notes how they are read.
func (l *layout) readVerdicts(c *column) bool {
	meaning := c.meaningOfTrue()
	switch {
	case c.isUnder(inputHolders) && !c.mentions(labelWords), c.isUnder(referenceHolders), c.isInData():
		return false
	case c.mentions(predictionWords) && meaning != evidence.Pass, c.mentions(expectationWords) && !c.mentions(checkWords):
		return false
	case c.listsFailures():
		l.verdicts[c] = emptyListPasses(c)
		return true
	case !c.holdsVerdicts() && c.mentions(remarkWords):
		return false
	case !c.holdsVerdicts():
		reading, ok := wordedVerdicts(c)
		reading.negated = meaning == evidence.Fail && !c.saysPassOrFail()
		l.verdicts[c] = reading
		return ok && l.isGrade(c)
	case c.holdsNumbers() && (c.mentions(measureWords) || c.isSetting() || l.isScoreOfVerdict(c) || l.hasUnknownScale(c)):
		return false
	case c.holdsNumbers() && meaning == evidence.Unknown && strings.Contains(c.distinct[0].String(), ".") && !c.mentions(labelWords):
		return false
	case c.holdsNumbers() && meaning == evidence.Fail && c.mentions([]string{"score", "hallucinations"}):
		return false
	case meaning == evidence.Fail && !c.saysPassOrFail():
		l.verdicts[c] = verdictReading{expr: "not " + c.variable, explanation: "FAIL where it is true", negated: true}
		return c.variable != ""
	}
	return true
}

func (c *column) listsFailures() bool {
	return c.lists == c.filled && !c.untyped && slices.Contains([]string{"fails", "failures", "failed_checks"}, c.key())
}

func emptyListPasses(c *column) verdictReading {
	said := map[string]evidence.Outcome{}
	for _, value := range c.distinct {
		said[cellOf(value)] = evidence.Fail
	}
	said["[]"] = evidence.Pass
	return verdictReading{expr: "len(" + c.variable + ") == 0", explanation: "PASS where the list is empty", said: said, negated: true}
}

// takePass reads the column that the user named, as in grade=A,B.
func (l *layout) takePass(option string) error {
	if option == "" {
		return nil
	}
	name, values, found := strings.Cut(option, "=")
	c, err := l.takeNamed(name)
	if err != nil {
		return err
	}
	if !found || c == nil || c.variable == "" || len(c.distinct) > maxSystems {
		return notice.Errorf(notice.InvalidRequest, "%q does not say what passes", option).
			Advise("give %s a column with at most %d values, and those that pass, as in grade=A,B", notice.Pass, maxSystems)
	}
	said := map[string]evidence.Outcome{}
	var all, passing []string
	for _, value := range c.distinct {
		said[cellOf(value)], all = evidence.Fail, append(all, className(value))
	}
	for wanted := range strings.SplitSeq(values, ",") {
		class := className(evidence.Text(wanted))
		if !slices.Contains(all, class) {
			return notice.Errorf(notice.InvalidRequest, "%q is never %q: its values are %.200q", c.name, wanted, all)
		}
		for _, value := range c.distinct {
			if className(value) == class {
				said[cellOf(value)], passing = evidence.Pass, append(passing, literal(value, c.untyped))
			}
		}
	}
	list := strings.Join(passing, ", ")
	l.verdicts[c] = verdictReading{expr: c.variable + " in [" + list + "]", explanation: "PASS for " + list + ", and FAIL for other values", said: said, given: true}
	return nil
}

// isScoreOfVerdict reports whether a column is the score behind another's verdict.
func (l *layout) isScoreOfVerdict(c *column) bool {
	return c.topic() != "" && !c.mentions(labelWords) && slices.ContainsFunc(l.columns, func(other *column) bool {
		return other.holdsVerdicts() && other.numbers == 0 && other.topic() == c.topic() && !other.mentions(labelWords)
	})
}

// wordedVerdicts reads a column such as one of Correct and Incorrect. Every word must be known.
func wordedVerdicts(c *column) (verdictReading, bool) {
	if c.variable == "" || len(c.distinct) > maxSystems || c.numbers > 0 {
		return verdictReading{}, false
	}
	said, outcomes := map[evidence.Outcome][]string{}, map[string]evidence.Outcome{}
	for _, value := range c.distinct {
		outcome := verdictWord(value)
		if !outcome.Valid() || c.mentions([]string{"status"}) && slices.Contains(callStatuses, bareWord(value)) {
			return verdictReading{}, false
		}
		outcomes[cellOf(value)] = outcome
		said[outcome] = append(said[outcome], strconv.Quote(value.String()))
	}
	var branches, explanations []string
	for _, outcome := range []evidence.Outcome{evidence.Pass, evidence.Fail} {
		if values := strings.Join(said[outcome], ", "); values != "" {
			branches = append(branches, fmt.Sprintf("%s in [%s] ? %q : ", c.variable, values, outcome))
			explanations = append(explanations, fmt.Sprintf("%s for %s", outcome, values))
		}
	}
	return verdictReading{expr: strings.Join(branches, "") + `"UNKNOWN"`, explanation: strings.Join(explanations, "; "), said: outcomes}, len(branches) > 0
}

// bareWord spells a value without the marks around it, as pass for "✅ PASS". A mark alone stays.
func bareWord(value evidence.Value) string {
	return cmp.Or(keyOf(value.String()), strings.Trim(plainWord(value), "\ufe0f"))
}

// verdictWord returns the zero Outcome for a word that it does not know.
func verdictWord(value evidence.Value) evidence.Outcome {
	spelled := strings.TrimSuffix(bareWord(value), "_answer")
	outcome, _ := evidence.ParseOutcome(spelled) // the zero Outcome if it fails
	denial, denied, _ := strings.Cut(spelled, "_")
	switch {
	case slices.Contains(passWords, spelled), slices.Contains(denials, denial) && slices.Contains(badWords, denied):
		return evidence.Pass
	case slices.Contains(failWords, spelled), slices.Contains(badWords, spelled), slices.Contains(denials, denial) && slices.Contains(passWords, denied):
		return evidence.Fail
	case slices.Contains(undecidedWords, spelled):
		return evidence.Unknown
	}
	return outcome
}
