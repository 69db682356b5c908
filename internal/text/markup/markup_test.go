package markup_test

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/assay-eval/assay/internal/text/markup"
)

func TestShown(t *testing.T) {
	for source, want := range map[string]string{
		"It is **not** `x<y`.":                   "It is not x<y.",
		"**So** 2*3*4 and 2**8 and (a)*(b)*c":    "So 2*3*4 and 2**8 and (a)*(b)*c",
		"1984.":                                  "1984.",
		"3. a\n4. b\n   - c":                     "3. a 4. b • c",
		"# A\n<!-- hidden --><b>x</b>":           "A <!-- hidden --><b>x</b>",
		"*a*\n\n[1]: https://example.com":        "a [1]: https://example.com",
		"[here](https://example.com \"t\")":      `here (https://example.com "t")`,
		"![cat](https://example.com/c.png)":      "![cat](https://example.com/c.png)",
		`C:\new\_x &amp; \(y\)`:                  `C:\new\_x &amp; \(y\)`,
		`{"b":9007199254740993,"a":"caf\u00e9"}`: `{"b": 9007199254740993, "a": "café"}`,
		`{"a":1,"a":2}`:                          `{"a": 1, "a": 2}`,
		`{"a":`:                                  `{"a":`,
	} {
		if got := strings.Join(strings.Fields(markup.Read(source).Shown()), " "); got != want {
			t.Errorf("%q is shown as %q, want %q", source, got, want)
		}
	}
	if deep := strings.Repeat("[", 5000) + strings.Repeat("]", 5000); markup.ReadData(deep).HTML != deep {
		t.Error("deep JSON was indented")
	}
}

var (
	anyTag  = regexp.MustCompile(`<[^>]*>?`)
	safeTag = regexp.MustCompile(`^</?(p|br|hr|em|strong|code|pre|h[1-6]|ul|ol|li|blockquote|table|thead|tbody|tr|th|td|span|a)` +
		`( (dir|class|title|start|align|rel)="[^"]*"| href="(?i:https?)://[^"]*")*>$`)
)

func FuzzReadIsInert(f *testing.F) {
	for _, seed := range []string{
		"*a* <script>x</script>", "[a](javascript:x) [b](/label) [c](https://example.com/\"onclick=\"x)", "![a](https://example.com/a.png)",
		"```\"><img src=x>\nx\n```", "|a|b|\n|:-|-:|\n|<i>|2|", "- <https://example.com>\n\n  1. a", `["<b>"]`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		text := markup.Read(source)
		for _, found := range anyTag.FindAllString(text.HTML, -1) {
			if !safeTag.MatchString(found) {
				t.Errorf("%q gives %s", source, found)
			}
		}
		text.Shown()
	})
}

func TestNeedle(t *testing.T) {
	for _, c := range []struct {
		phrase, text string
		want         bool
	}{
		{"is not due", "It is **not**\ndue.", true},
		{"**not**", "It is **not** due.", true},
		{"unhappy", "*un*happy", false}, // stars inside a word stay in view
		{"这是重点", "这是**重点**。", true},
		{"CAFÉ", "cafe\u0301", true},
		{"cafe", "café", false},
		{"ΟΔΟΣ", "οδος", true},
		{"10 km", "10\u00a0km", true},
		{"שלום עולם", "שלום\u200f עולם", true},
		{`"city": "Zürich"`, `{"city":"Z\u00fcrich"}`, true},
		{"a b", "ab", false},
	} {
		needle := markup.NewNeedle(c.phrase)
		if got := needle.IsIn(c.text); got != c.want || got && !needle.MayBeIn([]byte(c.text)) {
			t.Errorf("%q in %q: got %v, want %v", c.phrase, c.text, got, c.want)
		}
	}
}

func spell(d markup.Difference) string {
	forms := map[markup.Edit]string{markup.Kept: "@", markup.Folded: "…", markup.Added: "[+@]", markup.Removed: "[-@]"}
	var text strings.Builder
	for _, c := range d.Changes {
		text.WriteString(strings.Replace(forms[c.Edit], "@", c.Text, 1))
	}
	return text.String()
}

func TestDiff(t *testing.T) {
	long, near := strings.Repeat("so ", 100), strings.Repeat("so ", 12)
	for _, c := range [][3]string{
		{"It costs 3.50 now", "It costs 3.75 now", "It costs [-3.50][+3.75] now"},
		{"我今天去北京开会", "我今天去上海开会", "我今天去[-北京][+上海]开会"},
		{"यह किताब है", "यह किताबें है", "यह [-किताब][+किताबें] है"},
		{"ฉันทำงาน", "ฉันทางาน", "ฉัน[-ทำ][+ทา]งาน"},
		{"ok 👍🏻", "ok 👍🏿", "ok [-👍🏻][+👍🏿]"},
		{"🇩🇪", "🇩🇰", "[-🇩🇪][+🇩🇰]"},
		{`{"a":1}`, `{"a": 2}`, `{"a": [-1][+2]}`},
		{long + "yes " + long, long + "no " + long, "…" + near + "[-yes][+no] " + strings.TrimSpace(near) + "…"},
	} {
		if got := spell(markup.Diff(c[0], c[1])); got != c[2] {
			t.Errorf("got %s, want %s", got, c[2])
		}
	}
	if !markup.Diff("a", "a").Same || !markup.Diff(strings.Repeat("a ", 1<<19), "b").TooLong {
		t.Error("a diff that is left out does not say why")
	}
}

func TestDiffHoldsBothTexts(t *testing.T) {
	parts := rapid.SliceOf(rapid.SampledFrom([]string{"a", "b", " ", "\r\n", "\u0301", "北", "ทำ", "👍", "\u200d", "🇩", strings.Repeat("so ", 40)}))
	rapid.Check(t, func(t *rapid.T) {
		before, after := "<"+strings.Join(parts.Draw(t, "before"), ""), ">"+strings.Join(parts.Draw(t, "after"), "")
		var gotBefore, gotAfter strings.Builder
		for _, c := range markup.Diff(before, after).Changes {
			if c.Edit != markup.Added {
				gotBefore.WriteString(c.Text)
			}
			if c.Edit != markup.Removed {
				gotAfter.WriteString(c.Text)
			}
		}
		if gotBefore.String() != before || gotAfter.String() != after {
			t.Fatalf("got %q and %q", &gotBefore, &gotAfter)
		}
	})
}
