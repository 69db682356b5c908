package scaffold

import (
	"slices"
	"strings"
)

var (
	// measureWords name a quantity, even where every value happens to be 0 or 1.
	measureWords = strings.Fields(`faithfulness relevance relevancy precision recall similarity bleu rouge meteor mrr ndcg rr count num n tokens
		retries attempts calls steps turns rank cost latency time duration seconds confidence prob probability`)
	// settingWords end the names of numbers that measure nothing.
	settingWords = strings.Fields(`id idx index qid unnamed column row line number order seed fold threshold temperature timestamp
		date year version page run iteration case no sample example test question`)
	lowerIsBetterWords = strings.Fields(`latency time duration seconds sec ms cost tokens retries attempts calls turns steps iterations rank distance loss error errors toxicity bias
		violence sexual harm unfairness noise`)
	countWords     = strings.Fields("count num n total")
	builtInMetrics = strings.Fields("latency cost tokens turns tool_calls output_bytes")
)

// score is a column of numbers that becomes a metric.
type score struct {
	Name, Column  string
	LowerIsBetter bool
	source        *column
}

// isSetting reports whether a column of numbers holds positions, dates or settings.
func (c *column) isSetting() bool {
	isFrameIndex := strings.HasPrefix(c.name, "__index_level_") // as pandas names it in Parquet
	return isFrameIndex || len(c.words) == 0 || slices.Contains(settingWords, c.words[len(c.words)-1]) ||
		c.mentions([]string{"unnamed", "column", "expected"}) && !c.mentions(checkWords) || slices.Contains([]string{"k", "top_k", "i", "q"}, c.key())
}

// isBetterLow reports whether a score is named after a cost or a fault, and not after its inverse.
func (c *column) isBetterLow() bool {
	faults := slices.Concat(lowerIsBetterWords, badWords, strings.Fields("violations leaks failures mistakes misses missing missed"))
	return c.isAbout(faults) && !c.mentions(strings.Fields("reciprocal inverse free non not"))
}

// guessScores makes a metric of each column of measurements that is still free.
func (l *layout) guessScores() {
	for _, judge := range l.judges {
		l.claim(l.probabilityOf(judge))
	}
	for _, c := range l.columns {
		switch {
		case !l.isFree(c) || !c.holdsNumbers() || c.isInData():
		case c.isSetting() || c.isUnder(referenceHolders) || c.isUnder(inputHolders) && !c.mentions(measureWords):
			l.leftOut[c] = "positions or settings, not measurements"
		case c.namesOnlyAnswer() || l.isInPair(c):
			l.leftOut[c] = "answers or classes, not measurements"
		case c.marksMissingScores():
			l.leftOut[c] = "-1 may stand for no score"
		default:
			name := c.title
			if slices.Contains(builtInMetrics, c.key()) {
				name = "recorded_" + c.key()
			}
			l.scores = append(l.scores, score{l.names.unique(name), c.name, c.isBetterLow(), l.claim(c)})
		}
	}
	// With no criterion, the report leads with the first.
	rank := func(s score) int {
		switch {
		case s.LowerIsBetter:
			return 2
		case s.source.fractions == s.source.filled || s.source.mentions([]string{"score", "rating", "accuracy", "correctness"}):
			return 0
		}
		return 1
	}
	slices.SortStableFunc(l.scores, func(a, b score) int { return rank(a) - rank(b) })
}
