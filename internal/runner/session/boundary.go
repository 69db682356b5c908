package session

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/adapter/target"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/text/secret"
	"github.com/assay-eval/assay/internal/text/tmpl"
)

// boundary is a built [Action] or file. The zero boundary does nothing.
type boundary struct {
	kind, provenance string
	id               evidence.ID
	reach            func(context.Context, *execution) (evidence.Value, error)
	// ready and check may be nil.
	ready func() error
	check func(evidence.Case) error
}

func (ex *Executor) newBoundary(a Action) (boundary, error) {
	switch {
	case a.HTTP != nil:
		return ex.newRequest(*a.HTTP)
	case len(a.Command) > 0:
		return ex.newCommand(a.Command)
	}
	function := subprocess.Spec{Python: a.Python, JavaScript: a.JavaScript}
	pool, err := ex.newPool(function, subprocess.Function)
	if err != nil {
		return boundary{}, err
	}
	id, _ := pool.Identity()
	return boundary{
		kind: function.Kind(), provenance: function.Address(), id: id, ready: pool.Ready,
		reach: func(ctx context.Context, e *execution) (evidence.Value, error) {
			given, err := ex.redactedSurroundings(ctx, e)
			if err != nil {
				return evidence.Value{}, err
			}
			return pool.Call(ctx, given)
		},
	}, nil
}

// redactedSurroundings returns the argument of an environment's code, with the fixtures as the application gets them.
func (ex *Executor) redactedSurroundings(ctx context.Context, e *execution) (surroundings, error) {
	given := e.context()
	err := ex.redactor.Redact(ctx, func(private *subprocess.Private) { private.Value(&given.Fixtures) })
	return given, err
}

func (ex *Executor) newRequest(spec target.ProbeSpec) (boundary, error) {
	probe, err := target.NewProbe(spec, subprocess.Spec{Timeout: ex.spec.Timeout}.TimeLimit(), ex.env)
	if err != nil {
		return boundary{}, err
	}
	return boundary{
		kind: "http", provenance: probe.Address, id: probe.ID, ready: probe.Ready, check: probe.Check,
		reach: func(ctx context.Context, e *execution) (evidence.Value, error) {
			body, err := probe.Call(ctx, e.setup, e.c.Input, e.turn)
			return decode(body), err
		},
	}, nil
}

func (ex *Executor) newCommand(command []string) (boundary, error) {
	words, err := parsePlaces(command...)
	if err != nil {
		return boundary{}, err
	}
	written, err := ex.newPool(subprocess.Spec{Command: command, Plain: true}, subprocess.Function)
	if err != nil {
		return boundary{}, err
	}
	id, _ := written.Identity()
	return boundary{
		kind: "command", provenance: strings.Join(command, " "), id: id, ready: written.Ready,
		reach: func(ctx context.Context, e *execution) (evidence.Value, error) {
			filled, err := words.fill(e)
			if err != nil {
				return evidence.Value{}, err
			}
			pool, err := subprocess.NewPool(ex.spec.code(subprocess.Spec{Command: filled, Plain: true}), subprocess.Function, ex.env.Dir, 1)
			if err != nil {
				return evidence.Value{}, err
			}
			defer pool.Close()
			given, err := ex.redactedSurroundings(ctx, e)
			if err != nil {
				return evidence.Value{}, err
			}
			return pool.Call(ctx, string(given.Fixtures.JSON()), given)
		},
	}, nil
}

func (ex *Executor) newFile(name string) (boundary, error) {
	path, err := parsePlaces(name)
	return boundary{
		kind: "file", provenance: name, id: evidence.Hash("file", name),
		reach: func(_ context.Context, e *execution) (evidence.Value, error) {
			filled, err := path.fill(e)
			if err != nil {
				return evidence.Value{}, err
			}
			content, err := readFile(disk.Resolve(ex.env.Dir, filled[0]))
			if fault, ok := errors.AsType[*fs.PathError](err); ok {
				err = fault.Err // the provenance names the file
			}
			return decode(secret.ScrubBytes(content)), err
		},
	}, err
}

func readFile(name string) ([]byte, error) {
	switch info, err := os.Stat(name); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > call.MaxReply:
		return nil, fmt.Errorf("it is over the limit of %d MiB", call.MaxReply>>20)
	}
	return os.ReadFile(name)
}

// decode reads JSON as the value that it holds, and anything else as text.
func decode(content []byte) evidence.Value {
	content = bytes.TrimPrefix(content, []byte("\uFEFF"))
	if value, err := evidence.ParseValue(content); err == nil {
		return value
	}
	return evidence.Text(string(bytes.TrimRight(content, "\r\n")))
}

// places are the templates of a command's words or of a path.
type places []*tmpl.Template

// placeVariables are all made by assay. A case's text is not among them, so it
// can never become an option, a line of shell or a way out of the workspace.
var placeVariables = []string{"workspace", "namespace", "seed", "clock"}

func parsePlaces(sources ...string) (places, error) {
	parsed := make(places, len(sources))
	for i, source := range sources {
		var err error
		if parsed[i], err = tmpl.Parse(source); err != nil {
			return nil, err
		}
		for _, name := range parsed[i].Variables() {
			if !slices.Contains(placeVariables, name) {
				return nil, fmt.Errorf("{{%s}} cannot be used here, only %s: a command reads the fixtures as JSON on stdin",
					name, strings.Join(placeVariables, ", "))
			}
		}
	}
	return parsed, nil
}

func (p places) fill(e *execution) (filled []string, err error) {
	c := e.context()
	vars := tmpl.Vars{"workspace": c.Workspace, "namespace": c.Namespace, "seed": c.Seed, "clock": c.Clock}
	filled = make([]string, len(p))
	for i := range p {
		if filled[i], err = p[i].Render(vars); err != nil {
			return nil, err
		}
	}
	return filled, nil
}
