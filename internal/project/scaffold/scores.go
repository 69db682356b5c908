package scaffold

import (
	"slices"
	"strings"
)

var (
	// measureWords name a quantity, even where every value happens to be 0 or 1.
	measureWords = strings.Fields(`faithfulness relevancy precision recall similarity bleu rouge meteor mrr ndcg rr count num n tokens
		retries attempts calls steps turns rank cost latency time confidence prob probability`)
	// settingWords name numbers that measure nothing.
	settingWords = strings.Fields(`id idx index qid unnamed column row line number order seed fold threshold temperature timestamp
		date year version page run iteration`)
	lowerIsBetterWords = strings.Fields(`latency time duration seconds sec ms cost tokens retries rank distance loss error errors toxicity bias
		violence sexual harm hate noise`)
)

// score is a column of numbers that becomes a metric.
type score struct {
	Name, Column  string
	LowerIsBetter bool
	source        *column
}

// guessScores makes a metric of each column of measurements that is still free.
func (l *layout) guessScores() {
	if !l.recorded() {
		return
	}
	for _, judge := range l.judges {
		l.claim(l.probabilityOf(judge))
	}
	for _, c := range l.columns {
		switch {
		case !l.isFree(c) || !c.holdsNumbers():
		case len(c.words) == 0 || c.mentions(settingWords) || c.isUnder(inputHolders) || c.isUnder(referenceHolders) ||
			slices.Contains([]string{"no", "k", "top_k", "i", "q"}, c.key()):
			l.leftOut[c] = "its numbers are no measurement"
		default:
			lower := c.mentions(lowerIsBetterWords) || c.mentions(badWords)
			l.scores = append(l.scores, score{l.names.unique(c.title), c.name, lower, l.claim(c)})
		}
	}
}
