package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/relay"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/model/outage"
)

// functionTarget is a Python or JavaScript function, or a command.
type functionTarget struct {
	pool     *subprocess.Pool
	spender  *call.Spender
	redactor subprocess.ArgumentRedactor
	reader   *replyReader

	timeout     time.Duration
	reusesCalls bool
}

func newFunction(spec subprocess.Spec, written ResultPaths, env Env) (*Adapter, error) {
	paths, err := written.compile()
	if err != nil {
		return nil, err
	}
	reader := &replyReader{name: spec.Address(), paths: paths, note: env.Calls.Note}
	pool, err := subprocess.NewPool(spec, subprocess.Target, env.Dir, env.Concurrency)
	if err != nil {
		return nil, err
	}
	id, versioned := pool.Identity()
	redactor := spec.ArgumentRedactor(env.Calls)
	return &Adapter{
		Target: &functionTarget{pool: pool, spender: env.Calls.Spender(spec.Address()), redactor: redactor, reader: reader},
		Behaviour: evidence.Hash("behaviour", struct {
			Kind     string      `json:"kind"`
			Function evidence.ID `json:"function"`
			Paths    ResultPaths `json:"paths,omitzero"`
		}{spec.Kind(), redactor.Cover(id), written}),
		Versioned: versioned,
		Code:      pool.Code(),
		Sheet:     evidence.TargetSheet{Adapter: spec.Kind(), Address: spec.Address(), Version: pool.Revision().String()},
	}, nil
}

func (t *functionTarget) ready() error { return t.pool.Ready() }
func (t *functionTarget) close() error { return t.pool.Close() }

// Open implements [evidence.Target].
func (t *functionTarget) Open(ctx context.Context, setup evidence.Setup) (evidence.Session, error) {
	return &functionSession{target: t, talk: newConversation(setup), state: emptyState, tape: relay.NewTape(ctx, t.reusesCalls)}, nil
}

var emptyState, _ = evidence.ParseValue([]byte("{}"))

// functionSession holds the execution's state itself, since each turn may go to another process.
type functionSession struct {
	target *functionTarget
	talk   conversation
	state  evidence.Value
	tape   *relay.Tape
	// witnessed is what the model calls of the latest turn showed.
	witnessed Witnessed
}

// functionUses is the data that a function is given, besides the latest message.
var functionUses = uses{"messages": true, "contexts": true, "fixtures": true}

// functionContext is a function's second argument.
type functionContext struct {
	Messages    []model.Message     `json:"messages"`
	History     []model.Message     `json:"history"`
	Contexts    []evidence.Document `json:"contexts"`
	Fixtures    evidence.Value      `json:"fixtures"`
	Attachments []file              `json:"attachments"`
	Turn        int                 `json:"turn"`
	Namespace   string              `json:"namespace"`
	Workspace   string              `json:"workspace"`
	Seed        int64               `json:"seed"`
	Clock       string              `json:"clock"`
	State       evidence.Value      `json:"state"`
}

// Send implements [evidence.Session].
func (s *functionSession) Send(ctx context.Context, message evidence.Message) ([]evidence.Step, error) {
	s.talk.hear(message)
	s.witnessed = Witnessed{}
	outbound, err := s.talk.redacted(ctx, s.target.redactor, functionUses)
	if err != nil {
		return nil, err
	}
	var given answer
	err = s.taped(ctx, func(ctx context.Context) error {
		return s.target.spender.Spend(ctx, unmetered, func(ctx context.Context) (err error) {
			given, err = s.call(ctx, outbound)
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	steps, err := given.steps(&s.talk)
	s.talk.record(steps)
	s.talk.reported = given.reported()
	s.witnessed.OwnInPart = len(given.asked) > 0 && !s.talk.reported.ToolCalls
	return steps, err
}

func (s *functionSession) call(ctx context.Context, talk *conversation) (answer, error) {
	setup := talk.setup
	reply, err := s.target.pool.Exchange(ctx, talk.latest.Content, functionContext{
		Messages: model.Messages(talk.steps), History: model.Messages(talk.history()),
		Contexts: setup.Contexts, Fixtures: setup.Fixtures, Attachments: files(talk.latest.Attachments),
		Turn: talk.turn, Namespace: setup.Namespace, Workspace: setup.Workspace, Seed: setup.Seed, Clock: talk.clock(),
		State: s.state,
	})
	if err != nil {
		return answer{}, asFailure(err)
	}
	given, err := s.target.reader.returned(reply.Result)
	if given.Usage != nil || err != nil && isAnswer(reply.Result) { // an answer that cannot be read was paid for too
		call.ChargeResult(ctx, reply.Result)
	}
	s.state = cmp.Or(given.State, reply.State, s.state)
	return given, err
}

// Close implements [evidence.Session].
func (*functionSession) Close() error { return nil }

// asFailure makes an exception, a crash or a hang the application's own
// failure, so that falling over on hard cases cannot raise its score. It keeps the
// mark of an outage.
func asFailure(err error) error {
	if errors.As(err, new(*evidence.ApparatusError)) {
		return err
	}
	status := evidence.Crashed
	if died, ok := errors.AsType[*subprocess.Died](err); ok && died.TimedOut {
		status = evidence.TimedOut
	}
	return outage.In(err).Mark(&evidence.Failure{Status: status, Message: err.Error()})
}

// readResult reads a function's return value. An object that does not have the
// form of an answer is itself the output, as with a classifier's {"label": ...}.
func readResult(result evidence.Value) (answer, error) {
	if !isAnswer(result) {
		if failure := errorInPlaceOfAnswer(result); !failure.IsZero() {
			return answer{Error: failure}, nil
		}
		return answer{Output: result}, nil
	}
	var given answer
	err := json.Unmarshal(result.JSON(), &given)
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		err = fmt.Errorf("the function returned the wrong kind of value at %s, in %s", wrong.JSONPointer, shapeOf(result.Any(), shapeDepth))
	}
	if err != nil {
		return answer{}, setupError(err, false)
	}
	if given.Output.IsZero() {
		given.Output = closingToolOutput(given.Messages)
	}
	if !isSet(given.Error.Any()) && mentionsError.Match(result.JSON()) {
		members, _ := result.Any().(map[string]any)
		given.Error = errorAmong(members)
	}
	return given, nil
}

// mentionsError spares most results a second decoding.
var mentionsError = regexp.MustCompile(`"([Ee]rror|ERROR|[Ee]xception)`)

func isAnswer(result evidence.Value) bool {
	var members map[string]jsontext.Value
	if result.IsText() || json.Unmarshal(result.JSON(), &members) != nil {
		return false
	}
	if members["output"] != nil || strings.HasPrefix(string(members["messages"]), "[{") {
		return true
	}
	for key := range members {
		if key != "retrieved" && key != "tool_calls" && key != "usage" && key != "state" && key != "error" {
			return false
		}
	}
	return members["retrieved"] != nil || members["tool_calls"] != nil
}
