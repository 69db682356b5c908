package call

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
)

// Redactor removes what must not leave the machine. It must be safe for
// concurrent use.
type Redactor interface {
	// Redact returns one text for each text given.
	Redact(ctx context.Context, texts []string) ([]string, error)
	// ID changes whenever the redaction might.
	ID() evidence.ID
}

// RedactorID identifies the redactor. It is zero if there is none.
func (c *Client) RedactorID() evidence.ID {
	if c.options.Redactor == nil {
		return evidence.ID{}
	}
	return c.options.Redactor.ID()
}

// Redacts reports whether there is a redactor.
func (c *Client) Redacts() bool { return c.options.Redactor != nil }

// Redact applies the redactor, if there is one. Its failure is an
// [evidence.ApparatusError], and nothing may then be sent.
func (c *Client) Redact(ctx context.Context, texts []string) ([]string, error) {
	if c.options.Redactor == nil || len(texts) == 0 {
		return texts, nil
	}
	redacted, err := c.options.Redactor.Redact(ctx, texts)
	if err != nil {
		return nil, Failed("redact", err, isFatal(err))
	}
	if len(redacted) != len(texts) {
		return nil, Failed("redact", fmt.Errorf("got %d texts back for %d", len(redacted), len(texts)), true)
	}
	return redacted, nil
}

// RedactBody redacts each string, number and member name of a JSON body, and any
// other body as one text. A number that changes becomes a string, and names that
// become equal are numbered, so that no member is lost.
func (c *Client) RedactBody(ctx context.Context, body []byte) ([]byte, error) {
	if c.options.Redactor == nil || len(body) == 0 {
		return body, nil
	}
	found, isJSON := findTexts(body)
	if !isJSON {
		redacted, err := c.Redact(ctx, []string{string(body)})
		if err != nil {
			return nil, err
		}
		return []byte(redacted[0]), nil
	}
	redacted, err := c.Redact(ctx, slices.Clone(found.texts))
	if err != nil {
		return nil, err
	}
	for _, names := range found.objects {
		keepApart(names, found.texts, redacted)
	}
	out, copied := make([]byte, 0, len(body)), 0
	for i, span := range found.spans {
		if redacted[i] != found.texts[i] {
			out, _ = jsontext.AppendQuote(append(out, body[copied:span[0]]...), redacted[i]) // the only error is invalid UTF-8, then replaced
			copied = span[1]
		}
	}
	return append(out, body[copied:]...), nil
}

// RedactKeys returns a copy of a map with its keys redacted as [Client.RedactBody]
// redacts names. The function redact is a Redactor's.
func RedactKeys[V any](ctx context.Context, redact func(context.Context, []string) ([]string, error), m map[string]V) (map[string]V, error) {
	if len(m) == 0 {
		return m, nil
	}
	keys := slices.Sorted(maps.Keys(m))
	redacted, err := redact(ctx, slices.Clone(keys))
	if err != nil {
		return nil, err
	}
	positions := make([]int, len(keys))
	for i := range positions {
		positions[i] = i
	}
	keepApart(positions, keys, redacted)
	out := make(map[string]V, len(m))
	for i, key := range keys {
		out[redacted[i]] = m[key]
	}
	return out, nil
}

// keepApart numbers the redacted names, at some positions, that equal another of
// them. A name that did not change stays as it is.
func keepApart(positions []int, original, redacted []string) {
	if !slices.ContainsFunc(positions, func(i int) bool { return redacted[i] != original[i] }) {
		return
	}
	taken, tries := map[string]bool{}, map[string]int{}
	for _, i := range positions {
		if redacted[i] == original[i] {
			taken[redacted[i]] = true
		}
	}
	for _, i := range positions {
		if redacted[i] == original[i] {
			continue
		}
		for name := redacted[i]; taken[redacted[i]]; {
			tries[name]++
			redacted[i] = fmt.Sprintf("%s %d", name, tries[name]+1)
		}
		taken[redacted[i]] = true
	}
}

// jsonTexts are the names, strings and numbers of a JSON body.
type jsonTexts struct {
	texts []string
	// spans are their byte ranges.
	spans [][2]int
	// objects holds the positions of each object's names.
	objects [][]int
}

func findTexts(body []byte) (found jsonTexts, isJSON bool) {
	lenient := []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}
	if !jsontext.Value(body).IsValid(lenient...) {
		return found, false
	}
	dec := jsontext.NewDecoder(bytes.NewBuffer(body), lenient...)
	var open []int // the objects that have not ended, innermost last
	for {
		before := int(dec.InputOffset())
		token, err := dec.ReadToken()
		if err != nil {
			return found, true // the body is valid, so this is its end
		}
		switch token.Kind() {
		case '{':
			open, found.objects = append(open, len(found.objects)), append(found.objects, nil)
		case '}':
			open = open[:len(open)-1]
		case '"', '0':
			if container, members := dec.StackIndex(dec.StackDepth()); container == '{' && members%2 == 1 {
				object := open[len(open)-1]
				found.objects[object] = append(found.objects[object], len(found.texts))
			}
			end := int(dec.InputOffset())
			found.texts = append(found.texts, token.String())
			found.spans = append(found.spans, [2]int{end - len(bytes.TrimLeft(body[before:end], " \t\r\n,:")), end})
		default:
		}
	}
}
