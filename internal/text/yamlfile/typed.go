package yamlfile

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"
)

// A field's tag `typed` names the looser way in which people may write its value.
var respellings = map[string]func(string) string{
	// One of a fixed set of words, such as quality_first for "Quality first".
	"word": func(text string) string { return wordBreaks.Replace(strings.ToLower(strings.TrimSpace(text))) },
	// A number, with or without its sign of currency.
	"dollars": func(text string) string { return strings.TrimSpace(strings.TrimPrefix(text, "$")) },
	// A day, as YYYY-MM-DD.
	"day": isoDay,
}

var wordBreaks = strings.NewReplacer(" ", "_", "-", "_")

// respelled returns a value as the field's type expects it.
func (f *field) respelled(node *yaml.Node) *yaml.Node {
	scalar := resolve(node)
	if f.respell == nil || scalar.Kind != yaml.ScalarNode || isNull(scalar) {
		return node
	}
	plain := *scalar
	plain.Value = f.respell(scalar.Value)
	return &plain
}

var dayLayouts = []string{
	"2006-1-2", "2006/1/2", "2006.1.2", "2.1.2006", "2/1/2006", "1/2/2006",
	"2 Jan 2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006", "2-Jan-2006",
}

// isoDay leaves alone a text that is no day, or that could be two, as 01/02/2027 could.
func isoDay(text string) string {
	var day string
	for _, layout := range dayLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			if day != "" && day != t.Format(time.DateOnly) {
				return text
			}
			day = t.Format(time.DateOnly)
		}
	}
	if day == "" {
		return text
	}
	return day
}

const curlyQuotes = `YAML does not take curly quotes for quotes: replace them with straight ones, or put straight ones around them`

var (
	// thousands is a thousand and more in much of the world, and under a thousand in the rest.
	thousands   = regexp.MustCompile(`^[1-9]\d{0,2}\.\d{3}$`)
	curlyQuoted = regexp.MustCompile(`^([“„][^“”]*[”“]|‘[^‘]*’)$`)
	// numberSign starts a comment that was more likely the rest of a text.
	numberSign = regexp.MustCompile(`^#\d\S*`)
)

// mistyped reports a scalar that is valid YAML, but hardly what was meant.
func (c *converter) mistyped(node *yaml.Node, want *shape) error {
	switch {
	case !isPlain(node):
	case want.form == formWhole && thousands.MatchString(node.Value):
		return fmt.Errorf("%s may be %s or %s: write the digits alone", node.Value, strings.TrimSuffix(node.Value, ".000"), strings.Replace(node.Value, ".", "", 1))
	case !c.isData && curlyQuoted.MatchString(node.Value):
		return errors.New(curlyQuotes)
	case numberSign.MatchString(node.LineComment) && !isLiteral(node):
		return fmt.Errorf("YAML drops the text from %s on, as a comment: put the whole value in quotes, or a space after the #", shorten(numberSign.FindString(node.LineComment)))
	}
	return nil
}
