package subprocess

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/secret"
)

// commandWarmUp is how long a command that has not replied is taken to be
// starting. Unlike a shim, it does not say when it is ready.
const commandWarmUp = 300 * time.Millisecond

const protocolAdvice = `it must answer each line {"id": 1, "args": [...]} with a line {"id": 1, "result": ...}. ` +
	`If it is an ordinary program that reads stdin and prints its answer, add "plain: true" beside command`

// askCommand makes one call on a command that should speak the protocol.
func (p *Pool) askCommand(ctx context.Context, proc *process, id int64, line []byte) (response, *process, error) {
	if proc != nil {
		r, kept, err := p.ask(ctx, proc, id, line, false)
		// A command may answer once and exit cleanly. This call then never began.
		if !errors.As(err, new(*Died)) || proc.served > 1 || !proc.cmd.ProcessState.Success() {
			return r, kept, err
		}
	}
	warm := p.slots.warming()
	defer warm()
	defer time.AfterFunc(commandWarmUp, warm).Stop()
	proc, err := p.start(nil)
	if err != nil {
		return response{}, nil, err
	}
	// Until the command has answered once, its input ends after one request.
	// An ordinary program would otherwise wait for more, and look merely slow.
	onTrial := !p.speaks.Load()
	r, kept, err := p.ask(ctx, proc, id, line, onTrial)
	died, hasDied := errors.AsType[*Died](err)
	switch {
	case err == nil:
		p.speaks.Store(true)
	case !hasDied || died.TimedOut || p.speaks.Load():
	case proc.cmd.ProcessState.Success() || !p.exitsCleanly(ctx):
		err = broken("the command %s gave no reply: %s.\n%s", p.spec.Address(), protocolAdvice, died.Error())
	}
	return r, kept, err
}

// exitsCleanly runs the command with no request, to tell one that crashed on
// a case from one that cannot start.
func (p *Pool) exitsCleanly(ctx context.Context) bool {
	proc, err := p.start(nil)
	if err != nil {
		return false
	}
	proc.send(nil, true)
	_, _, _ = proc.await(ctx, greeting, p.spec.TimeLimit()) // only the exit status matters
	proc.stop(exitGrace)
	return ctx.Err() != nil || proc.cmd.ProcessState.Success()
}

// runPlain runs an ordinary program once. The first argument is its stdin, and
// the second is in the file that $ASSAY_CONTEXT names.
func (p *Pool) runPlain(ctx context.Context, args []any) (Reply, error) {
	var input evidence.Value
	var environment []string
	var err error
	if len(args) > 0 {
		input, err = evidence.ValueOf(args[0])
	}
	if len(args) > 1 && err == nil {
		var file string
		file, err = writeTemporary(evidence.Canonical(args[1]))
		defer os.Remove(file)
		environment = []string{"ASSAY_CONTEXT=" + file}
	}
	if err != nil {
		return Reply{}, &evidence.ApparatusError{Err: err}
	}
	proc, err := p.start(nil, environment...)
	if err != nil {
		return Reply{}, err
	}
	defer proc.stop(0)
	defer proc.watch(ctx, p.spec.TimeLimit())()
	proc.send([]byte(input.String()), true)
	output, _ := io.ReadAll(io.LimitReader(proc.output, maxReply+1)) // a failure shows in the exit status
	if len(output) > maxReply {
		return Reply{}, errTooLarge
	}
	<-proc.exited
	switch {
	case proc.cmd.ProcessState.Success():
		return Reply{Result: p.plainResult(ctx, output)}, nil
	case ctx.Err() != nil:
		return Reply{}, &evidence.ApparatusError{Err: ctx.Err()}
	}
	return Reply{}, proc.death(p.spec.TimeLimit())
}

// plainResult reads a program's output. A target's answer is always text; in
// other roles JSON stands for the value that a function would return.
func (p *Pool) plainResult(ctx context.Context, output []byte) evidence.Value {
	output = secret.ScrubReply(ctx, bytes.TrimRight(output, "\r\n"))
	if p.role != Target {
		if value, err := evidence.ParseValue(output); err == nil {
			return value
		}
	}
	return evidence.Text(string(output))
}

func writeTemporary(content []byte) (name string, err error) {
	file, err := os.CreateTemp("", "assay-context-*.json")
	if err != nil {
		return "", err
	}
	_, err = file.Write(content)
	return file.Name(), errors.Join(err, file.Close())
}
