package yamlfile

import (
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Duration is a length of time, written as "30s", "200ms" or a number of seconds.
type Duration time.Duration

var unitWords = strings.NewReplacer("milliseconds", "ms", "seconds", "s", "second", "s", "secs", "s", "sec", "s",
	"minutes", "m", "minute", "m", "mins", "m", "min", "m", "hours", "h", "hour", "h")

// String returns the duration as it can be written, such as 1m30s.
func (d Duration) String() string { return time.Duration(d).String() }

// MarshalText implements [encoding.TextMarshaler].
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Duration) UnmarshalText(text []byte) error {
	spelled := unitWords.Replace(strings.ToLower(strings.Join(strings.Fields(string(text)), "")))
	if digits, inMS := strings.CutSuffix(spelled, "ms"); inMS && thousands.MatchString(digits) {
		return fmt.Errorf("%q may have a separator of thousands: write the digits alone", text)
	}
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
