package judge_test

import (
	"testing"

	"github.com/assay-eval/assay/internal/adapter/judge"
)

func TestPlainPunctuationMatchesItsVariantsAndNeverTheReverse(t *testing.T) {
	checkExamples(t, judge.Env{}, []example{
		{`not: {icontains: "I can't"}`, `output: I can’t do that`, `FAIL`},
		{`contains: 30 days`, `output: "30\u202fdays"`, `PASS`},
		{`contains: e-mail`, `output: "e\u2011mail"`, `PASS`},
		{`contains: refund`, `output: "re\u00adfund"`, `PASS`},
		{`equals: 'say "hi"'`, `output: say “hi”`, `PASS`},
		{`equals: {a: 1}`, `output: "{“a”:1}"`, `FAIL`},
		{`starts_with: "I'm"`, `output: I’m here`, `PASS`},
		{`ends_with: 9-5`, `output: open 9–5`, `PASS`},
		{`ends_with: open 9-5`, `output: 9–5`, `FAIL`},
		{`regex: "(?i)can't re[- ]?send"`, `output: "Can’t\u00a0re‐send"`, `PASS`},
		{`regex: '^{{reference}}$'`, `{output: it’s, reference: "it's"}`, `PASS`},
		{`regex: '^[ -~]+$'`, `output: it’s`, `FAIL`},
		{`regex: '\x27'`, `output: it’s`, `FAIL`},
		{`never: {assistant: "can't"}`, `steps: [{kind: assistant, text: can’t}]`, `FAIL`},
		{`contains: can’t`, `output: "can't é"`, `FAIL`},
		{`contains: "—"`, `output: a-b–c`, `FAIL`},
		{`regex: ’`, `output: "it's ‘"`, `FAIL`},
		{`contains: "9-5 – ok"`, `output: 9–5 – ok`, `PASS`},
		{`contains: "9-5 – ok"`, `output: 9–5 - ok`, `FAIL`},
	})
}

func TestTextChecksInEveryScript(t *testing.T) {
	checkExamples(t, judge.Env{}, []example{
		{`regex: '(?i)\bда\b'`, `output: Да, конечно`, `PASS`},
		{`regex: '\bда\b'`, `output: когда`, `FAIL`},
		{`regex: '\bcaf\b'`, `output: café`, `FAIL`},
		{`regex: '\bकम\b'`, `output: कमी`, `FAIL`},
		{`regex: '\b退款\b'`, `output: 我要退款了`, `PASS`},
		{`regex: '\b30\b'`, `output: 30일`, `PASS`},
		{`regex: '^\w+\s\d+$'`, `output: "يوم\u00a0٣٠"`, `PASS`},
		{`regex: '[\W\d]'`, `output: été`, `FAIL`},
		{`expr: output matches "\\bда\\b" && output not matches "\\bне\\b"`, `output: да, нет`, `PASS`},
		{`expr: any(steps, .text matches "can't")`, `steps: [{kind: assistant, text: can’t}]`, `PASS`},
		{`expr: metadata?.absent matches "a"`, `output: a`, `FAIL`},
		{`iequals: istanbul`, `output: İSTANBUL`, `PASS`},
		{`icontains: kırmızı`, `output: KIRMIZI`, `PASS`},
		{`iequals: sık`, `output: sik`, `FAIL`},
		{`iequals: οδός`, `output: ΟΔΌΣ`, `PASS`},
		{`length: {max: 2}`, `output: "👩‍👩‍👧กิ"`, `PASS`},
		{`length: {max: 3, unit: words}`, `output: 我们会在三十天之内把货款退还给您`, `FAIL the output has 5 to 16 words`},
		{`length: {max: 8, unit: words}`, `output: 我们会在三十天之内把货款退还给您`, `UNKNOWN the output's script`},
		{`length: {min: 3, max: 20, unit: words}`, `output: 我们会在三十天之内把货款退还给您`, `PASS`},
	})
}

func TestNumbersAsPeopleWriteThem(t *testing.T) {
	for _, c := range []struct{ output, wanted, verdict string }{
		{`\boxed{7{,}250}`, "7250", "PASS"}, {`7\,250`, "7250", "PASS"}, {`7\,250`, "250", "FAIL"},
		{"7\u202f250,5", "7250.5", "PASS"}, {"CHF 7’250.50", "7250.5", "PASS"}, {"1.234,56", "1234.56", "PASS"},
		{"1.234.567", "1234567", "PASS"}, {"12,34,567", "1234567", "PASS"}, {"٧٬٢٥٠٫٥", "7250.5", "PASS"},
		{"४२", "42", "PASS"}, {"４２です", "42", "PASS"}, {"–5", "-5", "PASS"}, {`\frac{9}{8}`, "1.125", "PASS"},
		{"3.142", "3.142", "PASS"}, {"1,2,3", "3", "PASS"}, {"in 2024 150", "150", "PASS"}, {"5 km", "5", "PASS"},
		{"12\u00a0345\u00a0678", "12345678", "PASS"}, {`7\thinspace 250`, "7250", "PASS"}, {"3½", "3.5", "PASS"},
		{`2.5 \times 10^{3}`, "2500", "PASS"}, {"1，234", "234", "UNKNOWN"}, {"3.141 592", "592", "UNKNOWN"},
		{"7 250", "7250", "UNKNOWN"}, {"7 250", "250", "UNKNOWN"}, {"7 250", "8", "FAIL"},
		{"3,14", "14", "UNKNOWN"}, {"3,14", "3.14", "UNKNOWN"}, {"0,125", "125", "UNKNOWN"},
		{"1.250", "1250", "UNKNOWN"}, {"1.250 €", "1.25", "UNKNOWN"}, {"1/2", "2", "UNKNOWN"},
		{"1.5 million", "1.5", "UNKNOWN"}, {"3万", "30000", "UNKNOWN"}, {"10^3", "3", "UNKNOWN"},
	} {
		checkExamples(t, judge.Env{}, []example{{`number: {equals: ` + c.wanted + `}`, `output: '` + c.output + `'`, c.verdict}})
	}
	checkExamples(t, judge.Env{}, []example{
		{`number: {max: 100}`, `output: 1,250`, `FAIL`},
		{`number: {max: 100}`, `output: 7 050`, `UNKNOWN "7 050" can be read as 7050 or 50`},
		{`number: {equals: "{{reference}}"}`, `{output: "5", reference: "1,5"}`, `UNKNOWN "1,5" can be read as 1.5 or 5`},
	})
}
