package yamlfile

import (
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Duration is a length of time, written as "30s", "200ms" or a number of seconds.
type Duration time.Duration

// String returns the duration as it can be written, such as 1m30s.
func (d Duration) String() string { return time.Duration(d).String() }

// MarshalText implements [encoding.TextMarshaler].
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Duration) UnmarshalText(text []byte) error {
	spelled := strings.ReplaceAll(string(text), " ", "")
	if seconds, ok := number(spelled, false); ok {
		spelled = seconds + "s"
	}
	parsed, err := time.ParseDuration(spelled)
	if err != nil || parsed < 0 {
		return fmt.Errorf("%q is not a length of time: write 200ms, 30s, 5m or a number of seconds", text)
	}
	*d = Duration(parsed)
	return nil
}

// UnmarshalJSONFrom reads text or a number.
func (d *Duration) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	token, err := dec.ReadToken()
	if err != nil {
		return err
	}
	return d.UnmarshalText([]byte(token.String()))
}

// Alternatives lists the shapes that a duration accepts.
func (Duration) Alternatives() []any { return []any{"", 0.0} }
