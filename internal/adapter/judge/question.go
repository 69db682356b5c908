package judge

import (
	"regexp"

	"github.com/assay-eval/assay/evidence"
)

const documentWords = `\b(documents?|docs?|passages?|chunks?|contexts?|sources?|snippets?|articles?|pages?|results?|evidence|material|content|information|text|knowledge)\b`

var (
	toolWords = regexp.MustCompile(`(?i)\b(tool|function)[ _-]?(call|use|result)s?\b|` +
		`\b(call|calls|called|calling|invoke[sd]?|use[sd]?|using)\b[^.?]{0,40}\btools?\b|\btools?\b[^.?]{0,20}\b(called|invoked|used)\b`)
	// retrievalWords matches the application's own retrieval, and not that of a parcel or a password.
	retrievalWords = regexp.MustCompile(`(?i)\bretriever\b|(^|[.?!]\s+|\b(the|its|of|by|in|on|from|is|was|did|does) )retrieval\b|` +
		`(^|[.?!]\s+|\b(only|the|an?|any|all|its|each|every|from|of|on|in|to|with|by) )retrieved\b|` +
		`\bretriev\w+[^.?]{0,40}` + documentWords + `|` + documentWords + `[^.?]{0,30}\bretriev|` +
		`\b(agent|assistant|application|app|bot|model|system|it|what|what was|what is|anything) (\w+ )?retrieve[sd]?\b`)
	// notAboutSteps matches what the answer is to explain to the user, and what the judge is to pass over.
	notAboutSteps = regexp.MustCompile(`(?i)\b(how|where|when) (to|(the )?(users?|customers?|they|you|one) (can|could|should|may))\b[^.?;,]*|` +
		`\b(tells?|advises?|asks?|instructs?) (the )?(users?|customers?|them) to\b[^.?;,]*|` +
		`(^|[.?!\n]\s*)(ignore|disregard|do not (judge|consider))\b[^.?;,]*|\bregardless of\b[^.?;,]*`)
)

// questionActivity returns what a criterion and the judge's instructions speak of. It
// remembers that, since the patterns are slow to match for every trace.
func (a *Adapter) questionActivity(criterion evidence.Criterion) evidence.Activity {
	instructed := criterion
	instructed.Guidance += "\n" + a.instructions
	if a.activities == nil {
		return activityAskedAbout(instructed)
	}
	known, ok := a.activities.Load(criterion)
	if !ok {
		known, _ = a.activities.LoadOrStore(criterion, activityAskedAbout(instructed))
	}
	return known.(evidence.Activity)
}

// activityAskedAbout returns what a criterion's question and guidance speak of.
func activityAskedAbout(criterion evidence.Criterion) evidence.Activity {
	text := notAboutSteps.ReplaceAllString(criterion.Question+".\n"+criterion.Guidance, ".")
	return evidence.Activity{ToolCalls: toolWords.MatchString(text), Retrieval: retrievalWords.MatchString(text)}
}
