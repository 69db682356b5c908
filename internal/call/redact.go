package call

import (
	"bytes"
	"context"
	"fmt"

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

// RedactBody redacts each string and number of a JSON body, leaving its member
// names, and any other body as one text. A number that changes becomes a string.
func (c *Client) RedactBody(ctx context.Context, body []byte) ([]byte, error) {
	if c.options.Redactor == nil || len(body) == 0 {
		return body, nil
	}
	texts, spans := jsonTexts(body)
	if spans == nil {
		redacted, err := c.Redact(ctx, []string{string(body)})
		if err != nil {
			return nil, err
		}
		return []byte(redacted[0]), nil
	}
	redacted, err := c.Redact(ctx, append([]string(nil), texts...))
	if err != nil {
		return nil, err
	}
	out, copied := make([]byte, 0, len(body)), 0
	for i, span := range spans {
		if redacted[i] != texts[i] {
			out, _ = jsontext.AppendQuote(append(out, body[copied:span[0]]...), redacted[i]) // the only error is invalid UTF-8, then replaced
			copied = span[1]
		}
	}
	return append(out, body[copied:]...), nil
}

// jsonTexts returns the strings and numbers among a body's values, and their
// byte ranges. The ranges are nil only if the body is not JSON.
func jsonTexts(body []byte) (texts []string, spans [][2]int) {
	lenient := []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}
	if !jsontext.Value(body).IsValid(lenient...) {
		return nil, nil
	}
	spans = [][2]int{}
	dec := jsontext.NewDecoder(bytes.NewBuffer(body), lenient...)
	for {
		before := int(dec.InputOffset())
		token, err := dec.ReadToken()
		if err != nil {
			return texts, spans // the body is valid, so this is its end
		}
		container, members := dec.StackIndex(dec.StackDepth())
		isName := container == '{' && members%2 == 1
		if kind := token.Kind(); !isName && (kind == '"' || kind == '0') {
			end := int(dec.InputOffset())
			texts = append(texts, token.String())
			spans = append(spans, [2]int{end - len(bytes.TrimLeft(body[before:end], " \t\r\n,:")), end})
		}
	}
}
