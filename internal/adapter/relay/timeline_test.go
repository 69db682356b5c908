package relay

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
)

// shelf keeps recordings in memory.
type shelf map[evidence.ID][]byte

func (s shelf) Find(_ context.Context, key evidence.ID) ([]byte, error) { return s[key], nil }
func (s shelf) Keep(key evidence.ID, recording []byte)                  { s[key] = recording }
func (s shelf) Drop(key evidence.ID)                                    { delete(s, key) }
func (shelf) Pass(context.Context, evidence.ID, evidence.Usage)         {}

func chatRequest(body string) request {
	return request{url: &url.URL{Path: "/chat/completions"}, header: http.Header{}, body: []byte(body), asked: model.Asked{Format: model.FormatChat}}
}

// play makes the calls of each stage side by side. One that is not reused takes a second.
// It returns the time that the turn is counted as taking, and the burst of each call.
func play(t *testing.T, s shelf, stages string) (took time.Duration, bursts []int) {
	tape, start := NewTape(WithRecordings(t.Context(), s), true), time.Now()
	for stage := range strings.FieldsSeq(stages) {
		began := start.Add(took)
		for name := range strings.SplitSeq(stage, ",") {
			c := tape.begin(chatRequest(name))
			c.began = began
			if found, _ := tape.find(t.Context(), c); found != nil {
				tape.end(c, began, &model.Exchange{}, found, true)
				continue
			}
			took = began.Sub(start) + time.Second
			tape.end(c, start.Add(took), &model.Exchange{}, &recording{Latency: time.Second, reply: []byte("{}")}, false)
		}
	}
	turn := tape.EndTurn(t.Context(), true)
	for _, c := range turn.Calls {
		bursts = append(bursts, c.Burst)
	}
	return took + turn.Skipped, bursts
}

func TestReuseChangesNeitherLatencyNorOverlap(t *testing.T) {
	const first = "plan a,b,c sum"
	for _, next := range []string{first, "plan c,a,b sum", "plan a,b,c new", "new a,b,c sum", "plan new,b,c sum", "plan a,b,new sum", "plan x,b,y new", "sum a,b,c plan"} {
		warm := shelf{}
		play(t, warm, first)
		wantTime, wantBursts := play(t, shelf{}, next)
		for range 2 {
			if took, bursts := play(t, warm, next); took != wantTime || !slices.Equal(bursts, wantBursts) {
				t.Errorf("%s: it took %s in bursts %v, and from an empty store %s in %v", next, took, bursts, wantTime, wantBursts)
			}
		}
	}
}

func TestWhatIdentifiesACall(t *testing.T) {
	identity := func(query, header string) evidence.ID {
		r := chatRequest("{}")
		r.url.RawQuery = query
		r.header.Set(header, "1")
		return r.identity()
	}
	plain := identity("", "User-Agent")
	for _, header := range []string{"Authorization", "X-Api-Key", "X-Stainless-Retry-Count", "Traceparent", "Idempotency-Key"} {
		if identity("key=1", header) != plain {
			t.Errorf("%s, or a key in the address, makes another call", header)
		}
	}
	if identity("", "Anthropic-Beta") == plain || identity("", "X-Variant") == plain || identity("api-version=1", "User-Agent") == plain {
		t.Error("a header or a parameter that may change the reply does not make another call")
	}
}
