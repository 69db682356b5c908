package secret

import (
	"regexp"
	"slices"
	"strings"
)

// unnamed stands in a placeholder for a secret that came from no known variable.
const unnamed = "SECRET"

func placeholder(name string) string { return "${" + name + "}" }

// shape is a kind of secret that is known by its form.
type shape struct {
	// hints are texts of which every match holds one. Most texts are passed over for lack of any.
	hints []string
	// pattern's second group is the secret, and its first what precedes that.
	pattern *regexp.Regexp
	// real, if set, tells a secret from ordinary text of the same form.
	real func(string) bool
}

// keyShape is the shape of a key that starts a word.
func keyShape(pattern string, real func(string) bool, hints ...string) shape {
	return shape{hints, regexp.MustCompile(`(^|[^A-Za-z0-9]|\\[nrt]|%[0-9A-F]{2})(` + pattern + `)`), real}
}

// keyShapes are distinct enough to replace in an application's answer.
var keyShapes = []shape{
	keyShape(`sk-[\w-]{20,}`, isRandom, "sk-"),                                                               // OpenAI, Anthropic and their like
	keyShape(`[sr]k_(?:live|test)_[A-Za-z0-9]{20,}|gsk_[A-Za-z0-9]{40,}`, nil, "k_live_", "k_test_", "gsk_"), // Stripe, Groq
	keyShape(`(?:AKIA|ASIA)[A-Z0-9]{16}\b`, nil, "AKIA", "ASIA"),                                             // AWS
	keyShape(`AIza[\w-]{35}`, nil, "AIza"),                                                                   // Google
	keyShape(`gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,}`, nil, "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
	keyShape(`hf_[A-Za-z0-9]{30,}`, nil, "hf_"),
	keyShape(`(?:xox[abprs]|glpat|xai|pplx)-[\w-]{20,}`, isRandom, "xox", "glpat-", "xai-", "pplx-"),
	{[]string{"hooks.slack.com", "/api/webhooks/"}, regexp.MustCompile(`(hooks\.slack\.com/services/\w+/\w+/|/api/webhooks/\d+/)([\w-]{20,})`), nil},
	{[]string{"PRIVATE KEY-----"}, regexp.MustCompile(`(-----BEGIN [A-Z ]*PRIVATE KEY-----(?:\s|\\+[nr])*)([A-Za-z0-9+/]{40}(?:(?:\s|\\+[nr])*[A-Za-z0-9+/=]{16,})*(?:(?:\s|\\+[nr])+[A-Za-z0-9+/]*=+)?)`), nil},
	{[]string{"://"}, urlPassword, isRandom},
}

var urlPassword = regexp.MustCompile(`(://[^\s:/@"'\\]*:)([^\s/"'\\]+)@`)

// messageShapes would also match examples, and tokens that an application hands
// out on purpose, so they are replaced only in error messages.
var messageShapes = []shape{
	{[]string{"://"}, urlPassword, nil},
	{[]string{"="}, regexp.MustCompile(`(?i)([?&;][\w-]*(?:key|token|secret|password|sig|signature)=)([\w%.~+/-]{8,}=*)`), func(text string) bool { return !plainValue.MatchString(text) }},
	{[]string{"earer "}, regexp.MustCompile(`([Bb]earer )([\w.~+/-]{12,}=*)`), isRandom},
	keyShape(`eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,}`, nil, "eyJ"),
}

// madeUp matches what stands for a secret in documentation, or has replaced one already.
var madeUp = regexp.MustCompile(`(?i)example|xxxx|your[_-]|\*\*\*|^\$\{|^\{\{|^<.*>$`)

// scrub replaces the shape's matches, except those that spare, if set, accepts.
func (s shape) scrub(text string, spare func(string) bool) string {
	if !slices.ContainsFunc(s.hints, func(hint string) bool { return containsHint(text, hint) }) {
		return text
	}
	return replaceGroup(s.pattern, text, func(found string) bool {
		return !madeUp.MatchString(found) && (s.real == nil || s.real(found)) && (spare == nil || !spare(found))
	})
}

// containsHint is [strings.Contains], several times faster on prose: that stops at each
// letter like the hint's first, and this only at its first character that is no small letter.
func containsHint(text, hint string) bool {
	rare := max(strings.IndexFunc(hint, func(r rune) bool { return r < 'a' || r > 'z' }), 0)
	for from := rare; from < len(text); from++ {
		next := strings.Index(text[from:], hint[rare:])
		if next < 0 {
			return false
		}
		from += next
		if strings.HasPrefix(text[from-rare:], hint) {
			return true
		}
	}
	return false
}

// replaceGroup puts a placeholder for the pattern's second group wherever that is a secret.
func replaceGroup(pattern *regexp.Regexp, text string, isSecret func(string) bool) string {
	var out strings.Builder
	copied := 0
	for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
		if from, to := at[4], at[5]; isSecret(text[from:to]) {
			out.WriteString(text[copied:from] + placeholder(unnamed))
			copied = to
		}
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

func scrubShapes(text string, shapes []shape, spare func(string) bool) string {
	for _, s := range shapes {
		text = s.scrub(text, spare)
	}
	return text
}

func scrubMessageShapes(text string) string {
	return scrubShapes(scrubShapes(text, keyShapes, nil), messageShapes, nil)
}

// isKey reports whether a value is a well-known kind of key, and nothing else.
func isKey(value string) bool { return scrubShapes(value, keyShapes, nil) == placeholder(unnamed) }
