package web

import (
	"fmt"
	"html/template"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/markup"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/stats"
)

// funcs are those of every template. Numbers are written by package view, so
// that a page and its command agree to the digit.
var funcs = template.FuncMap{
	"link":       link,
	"query":      query,
	"traceLink":  traceLink,
	"isURL":      markup.IsWebAddress,
	"cmd":        view.Commands{}.Line,
	"spell":      spell,
	"explain":    spellError,
	"commandFor": commandOf,
	"pathOf":     pathOf,
	"count":      view.Count[int],
	"plural":     view.Plural[int],
	"percent":    view.Percent,
	"limits":     view.Limits,
	"number":     view.Number,
	"money":      view.Money,
	"calls":      view.Count[int64],
	"spentOn":    view.SpentOn,
	"saved":      view.Saved,
	"hasMoney":   view.HasMoney,
	"savings":    view.SavingsInWords,
	"spent":      view.Spent,
	"duration":   view.Duration,
	"when":       view.When,
	"list":       prose.List,
	"excerpt":    view.Excerpt,
	"inUnit":     func(unit estimate.Unit, x float64) string { return view.InUnit(unit)(x) },
	"figure": func(unit estimate.Unit, e stats.Estimate) view.Figure {
		return view.IntervalFigure(e, view.InUnit(unit))
	},
	"badge":    func(tone, text string) badge { return badge{tone, text} },
	"tone":     func(tone view.Tone) string { return toneNames[tone] },
	"toned":    toned,
	"meter":    meter,
	"words":    func(name any) string { return strings.ReplaceAll(fmt.Sprint(name), "_", " ") },
	"sentence": sentence,
	"texts":    texts,
	"pretty":   pretty,
	"add":      func(a, b int) int { return a + b },
}

// badge is a word with a tone, which has a colour and a sign: good, bad,
// caution, accent or quiet.
type badge struct{ Tone, Text string }

var toneNames = map[view.Tone]string{view.Good: "good", view.Bad: "bad", view.Caution: "caution"}

var tones = map[string]string{
	"PASS": "good", "COMPLETE": "good", "COMPLETED": "good", "BETTER": "good", "NO WORSE": "good", "ACCEPT": "good", "PASSED": "good", "CURRENT": "good",
	"FAIL": "bad", "WORSE": "bad", "REJECT": "bad", "CRASHED": "bad", "TIMED OUT": "bad", "REFUSED": "bad", "FAILED THRESHOLD": "bad",
	"UNKNOWN": "caution", "NOT JUDGEABLE": "caution", "INCOMPLETE": "caution", "INCONCLUSIVE": "caution", "STALE": "caution",
	"NEEDS LABELS": "caution", "INSUFFICIENT CASES": "caution", "TURN LIMIT": "caution", "INTERRUPTED": "caution",
}

// toned gives a verdict or a status its badge.
func toned(status any) badge {
	text := strings.ReplaceAll(fmt.Sprint(status), "_", " ")
	if tone, ok := tones[strings.ToUpper(text)]; ok {
		return badge{tone, text}
	}
	if text == "" {
		text = "pending"
	}
	return badge{"quiet", text}
}

// sentence gives a message a capital and a full stop. A path or a key that begins it is left as it is.
func sentence(message string) string {
	if message == "" {
		return ""
	}
	word, _, _ := strings.Cut(message, " ")
	isName := strings.ContainsAny(strings.TrimSuffix(word, "."), `/\._`)
	if first := message[0]; 'a' <= first && first <= 'z' && !isName {
		message = strings.ToUpper(message[:1]) + message[1:]
	}
	return strings.TrimSuffix(message, ".") + "."
}

// pretty writes text as it is, and anything else as JSON to be read.
func pretty(value any) (string, error) {
	if v, ok := value.(evidence.Value); ok && (v.IsText() || v.IsZero()) {
		return v.String(), nil
	}
	text, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if formatted, ok := markup.FormatJSON(string(text)); ok {
		return formatted, err
	}
	return string(text), err
}

// texts returns the members of a list of texts, and nil for any other value.
func texts(v evidence.Value) (list []string) {
	if json.Unmarshal(v.JSON(), &list) != nil {
		return nil
	}
	return list
}
