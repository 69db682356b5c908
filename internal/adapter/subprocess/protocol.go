package subprocess

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/relay"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/model/outage"
	"github.com/assay-eval/assay/internal/text/secret"
)

const maxReply = 32 << 20

var errTooLarge = &Raised{Traceback: "the reply is larger than the limit of 32 MiB"}

// greeting is the ID of the reply with which a shim says that it has loaded the function.
const greeting = 0

type request struct {
	ID   int64 `json:"id"`
	Role Role  `json:"role"`
	Args []any `json:"args"`
	// Relay tells a shim where to send the function's model calls, if anywhere.
	Relay string `json:"relay,omitempty"`
}

type response struct {
	ID     *int64         `json:"id"`
	Result jsontext.Value `json:"result"`
	State  jsontext.Value `json:"state"`
	Error  evidence.Value `json:"error"`
	// Exception holds a shim's facts about Error.
	Exception *outage.Exception `json:"exception"`
	// Read names the parts of its evidence that a judge or a metric looked at.
	Read []string `json:"read"`
	// CutOff means that the process could not reach the relay, and made its model calls itself.
	CutOff bool `json:"cut_off"`
	// Fatal marks an error that every call would meet.
	Fatal bool `json:"fatal"`
	// SetVariables are those that the function has put in its own environment, and
	// which may hold secrets.
	SetVariables map[string]string `json:"set_variables"`
	// Took is the seconds from when a shim began the call until it ended.
	Took float64 `json:"took"`
	// Forks is set in the greeting of a process that is a [template].
	Forks bool `json:"forks"`
	// Unshareable is the last line of a process whose calls disturb each other, and says why its calls must be made alone.
	Unshareable string `json:"unshareable"`
	// Loaded is alone on its line, which a shim sends before the file's code runs.
	Loaded *loadedFile `json:"loaded"`
	// Opened is alone on its line too, which is sent before the file is used.
	Opened *openedFile `json:"opened"`
}

// isAnswer is false for the line with which a shared process says that it has begun a call.
func (r response) isAnswer() bool { return r.ID != nil && (r.Result != nil || !r.Error.IsZero()) }

// loadedFile is a module of the user's. The digest is zero if it was looked for and not found.
type loadedFile struct {
	Path   string      `json:"path"`
	Digest evidence.ID `json:"digest"`
}

// Reply is what a call gave back.
type Reply struct {
	// Result is the function's return value, scrubbed of secrets.
	Result evidence.Value
	// State is a target's context.state as the call left it. It is not scrubbed,
	// and is only for handing back.
	State evidence.Value
	// Read is the activity in its evidence that a Python or JavaScript function looked at.
	Read evidence.Activity
}

// receive shows isLast each line that is about a call, and returns the one that it accepts. It
// takes any line that is not of the protocol for a stray print, and reports false if the output ends first.
func (p *process) receive(isLast func(response) bool) (response, bool) {
lines:
	for p.lines.Scan() {
		line := p.lines.Bytes()
		if len(line) == 0 && p.code != nil { // a shim puts one before each of its lines
			continue
		}
		// A print with no newline may have run into the response.
		for _, from := range [...]int{0, max(0, bytes.LastIndex(line[:min(len(line), tailSize)], []byte(`{"id"`)))} {
			var r response
			err := json.Unmarshal(line[from:], &r, lenient)
			if err != nil {
				r, err = decodeWithNaN(line[from:])
			}
			if err != nil {
				continue
			}
			for _, variable := range slices.Sorted(maps.Keys(r.SetVariables)) {
				secret.Learn(variable, r.SetVariables[variable])
			}
			switch {
			case r.Loaded != nil && p.code != nil:
				p.code.sawLoad(r.Loaded.Path, r.Loaded.Digest)
				continue lines
			case r.Opened != nil && p.code != nil:
				p.code.opened.note(*r.Opened)
				continue lines
			case (r.ID != nil || r.Unshareable != "") && isLast(r):
				return r, true
			case r.SetVariables != nil, p.shared && r.ID != nil:
				continue lines
			}
		}
		_, _ = fmt.Fprintf(&p.printed, "%s\n", line)
	}
	return response{}, false
}

var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// decodeWithNaN reads a response as Python writes it. A NaN within the result is
// null, but one that is the whole result is no result.
func decodeWithNaN(line []byte) (r response, err error) {
	err = json.Unmarshal(call.NaNAsNull(line), &r, lenient)
	if bare := bareNaN.FindSubmatch(line); bare != nil && string(r.Result) == "null" {
		r.Error = evidence.Text(string(bare[1]) + " has no JSON form")
	}
	return r, err
}

var bareNaN = regexp.MustCompile(`"result":\s*(NaN|-?Infinity)`)

// await waits for one response. Unless it is healthy afterwards, the process has been stopped.
func (p *process) await(ctx context.Context, id int64, limit time.Duration) (r response, healthy bool, err error) {
	release := p.watch(ctx, limit)
	r, answered := p.receive(func(r response) bool { return r.isAnswer() && *r.ID == id || r.Unshareable != "" })
	if inTime := release(); answered {
		if !inTime {
			p.stop(0)
		}
		return r, inTime, nil
	}
	if errors.Is(p.lines.Err(), bufio.ErrTooLong) {
		p.stop(0)
		return r, false, errTooLarge
	}
	p.stop(exitGrace)
	if ctx.Err() != nil {
		return r, false, &evidence.ApparatusError{Err: ctx.Err()}
	}
	if p.ending == "" && !p.timedOut.Load() {
		return r, false, &evidence.ApparatusError{Err: errors.New("the process that this one was forked from has gone")}
	}
	return r, false, p.death(limit)
}

func (r response) reply(ctx context.Context, address string) (Reply, error) {
	if r.CutOff {
		relay.From(ctx).NoteCutOff()
	}
	if !r.Error.IsZero() {
		message := strings.TrimSpace(secret.ScrubMessage(r.Error.String()))
		if r.Fatal {
			return Reply{}, broken("cannot use %s: %s", address, message)
		}
		raised := &Raised{Traceback: message, found: outage.OfReport(message)}
		if r.Exception != nil {
			raised.found = outage.OfException(*r.Exception)
		}
		return Reply{}, raised
	}
	result, err := evidence.ParseValue(secret.ScrubReply(ctx, r.Result))
	reply := Reply{Result: result}
	reply.Read = evidence.Activity{ToolCalls: slices.Contains(r.Read, "steps"), Retrieval: slices.Contains(r.Read, "retrieved")}
	if err == nil && r.State != nil {
		reply.State, err = evidence.ParseValue(r.State)
	}
	if err != nil {
		return Reply{}, &Raised{Traceback: secret.ScrubMessage("the result is " + err.Error())}
	}
	return reply, nil
}
