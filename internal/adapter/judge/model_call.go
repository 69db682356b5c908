package judge

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/text/secret"
)

// modelCall is one request to a judge's model, ready to be sent.
type modelCall struct {
	asker   asker
	request model.Request
	// key identifies all that is sent, and nothing else.
	key evidence.ID
	// firstCall is set if the request starts as that of every other trace does, at a
	// length that is worth caching.
	firstCall *sync.Once

	// answers counts the verdicts in a reply, of which the judge wants the one at an index.
	answers, wanted int
	// questions are set if the verdicts are those of several criteria.
	questions []evidence.Criterion
	// read returns an error only for a reply that must not be kept.
	read func(model.Reply) ([]evidence.Verdict, error)
}

// newCall returns the call that sends a prompt. The caller says how its reply is read.
func (a asker) newCall(p prompt, view evidence.View) *modelCall {
	c := &modelCall{asker: a, request: a.request, answers: 1}
	c.request.Steps, c.request.OneMessage, c.request.FilesMayBeRefused = p.parts(view), true, true
	c.key = requestKey(a.sent, c.request.Joined().Steps)
	if p.fixedHead && c.request.MayBeCached(0) {
		c.firstCall = a.firstCall
	}
	return c
}

// requestKey identifies a message, and the settings that it is sent with.
func requestKey(settings evidence.ID, parts []evidence.Step) evidence.ID {
	covered := [][]string{{settings.String()}}
	for _, part := range parts {
		if file := part.Attachment; file != nil {
			covered = append(covered, []string{file.Name, file.MediaType, file.Digest.String()})
		} else {
			covered = append(covered, []string{part.Text})
		}
	}
	return evidence.HashOrdered("judge request", covered)
}

// lookup returns where the call's verdicts are kept.
func (c *modelCall) lookup() Lookup {
	keys := []evidence.ID{c.key}
	for i := 1; i < c.answers; i++ {
		keys = append(keys, evidence.Hash("further verdict", []any{c.key, i}))
	}
	return Lookup{Keys: keys, Wanted: c.wanted, Questions: c.questions, outdated: c.asker.shapedByOldLimit, call: c}
}

// sharedParts counts the first parts of the message that another call sends too.
func (c *modelCall) sharedParts(other *modelCall) (n int) {
	if c.asker.sent != other.asker.sent {
		return 0
	}
	own, others := c.request.Steps, other.request.Steps
	for n < min(len(own), len(others)) && samePart(own[n], others[n]) {
		n++
	}
	return n
}

func samePart(a, b evidence.Step) bool {
	if a.Attachment == nil || b.Attachment == nil {
		return a.Attachment == b.Attachment && a.Text == b.Text
	}
	return a.Attachment.Digest == b.Attachment.Digest && a.Attachment.Name == b.Attachment.Name
}

// send makes the call, and returns a verdict for each of its questions.
func (c *modelCall) send(ctx context.Context) ([]evidence.Verdict, error) {
	return siblingsIn(ctx).unlessFailed(c.key, func() ([]evidence.Verdict, error) {
		reply, err := c.chat(ctx)
		if err != nil {
			return nil, err
		}
		verdicts, err := c.read(reply)
		if err != nil {
			return nil, fmt.Errorf("model %s: %w", c.asker.model.Name(), err)
		}
		for i := range verdicts {
			verdicts[i].Reason = secret.Scrub(verdicts[i].Reason)
		}
		return verdicts, nil
	})
}

// chat holds back the calls that share a head until the first has ended, since a
// provider serves a prefix from its cache only once it has answered a request with it.
func (c *modelCall) chat(ctx context.Context) (reply model.Reply, err error) {
	request := c.withCachePoints(ctx)
	if c.firstCall != nil {
		began, sent := time.Now(), false
		c.firstCall.Do(func() {
			reply, err = c.asker.model.Chat(ctx, request)
			sent = true
		})
		if sent {
			return reply, err
		}
		call.RecordWait(ctx, time.Since(began))
	}
	return c.asker.model.Chat(ctx, request)
}

// withCachePoints returns the request as it is sent. Other criteria can change where
// it is marked, and never its text or how that is divided.
func (c *modelCall) withCachePoints(ctx context.Context) model.Request {
	request := c.request
	switch {
	case c.asker.order == "": // the prompt is not ours, so neither is its caching
		request = request.Joined()
		request.OneMessage = false
	case c.firstCall != nil:
		request.CachePoints = []int{0}
	case c.asker.order == QuestionFirst, !request.MayBeCached(len(request.Steps) - 1):
		request = request.Joined()
	case c.asker.model.TakesCachePoints(request.Params):
		request.CachePoints = siblingsIn(ctx).cachePoints(c)
	}
	return request
}

// forecast estimates what the call would consume, unless a sibling has counted it.
func (c *modelCall) forecast(ctx context.Context) evidence.Usage {
	shared, first := siblingsIn(ctx).countForecast(c)
	if !first {
		return evidence.Usage{}
	}
	if c.firstCall != nil {
		shared = max(shared, 1) // the head of every other trace's call
	}
	request := c.withCachePoints(ctx)
	if len(request.Steps) != len(c.request.Steps) {
		shared = 0 // its parts were joined, as they are not worth caching
	}
	return c.asker.model.ForecastShared(model.OutlookIn(ctx), request, shared)
}

// readSole reads the reply to one question. A reply that cannot be read is UNKNOWN.
func readSole(reply model.Reply, p prompt, read func(model.Reply, prompt) (evidence.Verdict, error)) ([]evidence.Verdict, error) {
	var verdict evidence.Verdict
	err := Unfinished(reply)
	if errors.Is(err, errEmptyReply) {
		return nil, err
	}
	if err == nil {
		verdict, err = read(reply, p)
	}
	if err != nil {
		verdict = unreadable(reply, err)
	}
	return []evidence.Verdict{verdict}, nil
}

func unreadable(reply model.Reply, why error) evidence.Verdict {
	return evidence.Verdict{Outcome: evidence.Unknown, Reason: why.Error(), Raw: reply.Text}
}
