package model

import (
	"fmt"
	"net/http"
)

// dialect is which optional extras a server takes. It is learnt from rejections,
// since any list of model names would go out of date.
type dialect struct {
	logprobs     bool
	alternatives int
	schema       bool
	// limitName, if set, is the only name under which it takes the output limit.
	limitName string
	// refusesCachePoints is set once it has objected to being told what to cache.
	refusesCachePoints bool
	// refusesEncrypted is set once it has objected to being asked for its reasoning.
	refusesEncrypted bool
	// api and toolsAPI, if set, are what it needs for requests without and with tools.
	api, toolsAPI string
}

// apiFor returns the field that holds the API for a request.
func (d *dialect) apiFor(request Request) *string {
	if len(request.Tools) > 0 {
		return &d.toolsAPI
	}
	return &d.api
}

func (d dialect) nameOf(param string) string {
	if d.limitName != "" && (param == maxTokens || param == maxCompletionTokens) {
		return d.limitName
	}
	return param
}

// without returns a dialect that lacks what the server seems to have rejected.
// Each step gives something up for good, so a series of them ends.
func (d dialect) without(r *rejection, request Request, limitName string) (_ dialect, changed bool) {
	sentLogprobs, sentSchema := request.Logprobs && d.logprobs, !request.Schema.IsZero() && d.schema
	switch {
	case !r.aboutRequest():
		return d, false
	case request.steersCacheIn(d) && r.mentions("prompt_cache", cacheControl, "caching"):
		d.refusesCachePoints = true
	case !d.refusesEncrypted && r.mentions("encrypted") && r.mentions("support"):
		d.refusesEncrypted = true
	case sentLogprobs && r.mentions("top_logprobs") && d.alternatives > defaultTopLogprobs:
		d.alternatives = defaultTopLogprobs
	case sentLogprobs && r.mentions("top_logprobs") && d.alternatives > 0:
		d.alternatives = 0
	case sentLogprobs && (r.mentions("logprob") || r.status == http.StatusForbidden):
		d.logprobs = false
	case sentSchema && r.mentions("response_format", "schema", "output_config", "text.format", "structured output", "output format", "grammar"):
		d.schema = false
	case d.limitName == "" && r.mentions(maxCompletionTokens) && r.mentions("support", "unrecognized", "unknown", "extra", "not permitted"):
		d.limitName = maxTokens
		if limitName == maxTokens {
			d.limitName = maxCompletionTokens
		}
	case sentLogprobs && r.param == "":
		d.logprobs = false // the server does not say what it dislikes
	case sentSchema && r.param == "":
		d.schema = false
	case request.steersCacheIn(d) && len(request.CachePoints) > 0 && r.param == "":
		d.refusesCachePoints = true
	default:
		return d, false
	}
	return d, true
}

// learn keeps a dialect that worked for later calls, and says what was given up.
func (m *Model) learn(before, after dialect) {
	if after == before {
		return
	}
	m.dialect.Store(&after)
	switch {
	case before.logprobs && !after.logprobs:
		m.calls.Note(m.label + " refuses logprobs, so its verdicts have no probability. Set top_logprobs: 0 in its record to stop asking.")
	case after.alternatives < before.alternatives:
		m.calls.Note(fmt.Sprintf("%s refuses top_logprobs: %d, so %d were asked for.", m.label, before.alternatives, after.alternatives))
	}
	if before.schema && !after.schema {
		m.calls.Note(m.label + " refuses a JSON schema for its replies, so none is enforced.")
	}
	if after.refusesCachePoints && !before.refusesCachePoints {
		m.calls.Note(m.label + " refuses cache points, so none are sent, and what criteria share may be paid for each time.")
	}
	if after.limitName != before.limitName {
		m.calls.Note(m.label + " takes an output limit only as " + after.limitName + ", so it was sent under that name.")
	}
}
