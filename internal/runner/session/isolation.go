package session

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/tmpl"
)

// surroundings is the argument of an environment's functions.
type surroundings struct {
	Fixtures  evidence.Value `json:"fixtures"`
	Workspace string         `json:"workspace"`
	Namespace string         `json:"namespace"`
	Seed      int64          `json:"seed"`
	Clock     string         `json:"clock"`
	Turn      int            `json:"turn"`
}

func (e *execution) context() surroundings {
	c := surroundings{Fixtures: e.setup.Fixtures, Workspace: e.setup.Workspace, Namespace: e.setup.Namespace, Seed: e.setup.Seed, Turn: e.turn}
	if !e.setup.Clock.IsZero() {
		c.Clock = e.setup.Clock.Format(time.RFC3339)
	}
	return c
}

// seedOf fits 31 bits, which every language's generator takes.
func seedOf(whose string, of evidence.ID, repeat int) int64 {
	return evidence.Hash("seed", []any{whose, of, repeat}).Key() >> 32
}

const workspacePrefix = "assay-work-"

// isolate gives the execution its own namespace, seed, clock and workspace. A
// plain question, or a model with no environment, has no use for a workspace.
func (e *execution) isolate() (err error) {
	s, c := e.executor, e.c
	e.setup = evidence.Setup{
		History: c.History, Contexts: c.Contexts, Fixtures: c.Fixtures,
		Namespace: "x" + strings.ToLower(rand.Text()[:15]), Seed: seedOf("application", e.trace.Case, e.repeat),
	}
	if e.setup.Clock, err = s.now(c); err != nil {
		return err
	}
	if stateful := c.Participant != nil || !c.Fixtures.IsZero(); s.declared || stateful && s.application.Sheet.Adapter != "model" {
		if e.setup.Workspace, err = filepath.Abs(filepath.Join(os.TempDir(), workspacePrefix+e.setup.Namespace)); err == nil {
			err = os.Mkdir(e.setup.Workspace, 0o700)
		}
	}
	return err
}

// within does work between the setup and the teardown.
func (e *execution) within(ctx context.Context, work func() error) (err error) {
	if err := e.isolate(); err != nil {
		return apparatus("isolating the execution", err)
	}
	defer func() {
		err = errors.Join(err, e.act(ctx, "the teardown", e.executor.teardown))
		if e.setup.Workspace != "" {
			// What is left has a name that no other execution will get.
			_ = os.RemoveAll(e.setup.Workspace)
		}
	}()
	if err := e.act(ctx, "the setup", e.executor.setup); err != nil {
		return err
	}
	return work()
}

func (e *execution) act(ctx context.Context, name string, b boundary) error {
	if b.reach == nil {
		return nil
	}
	_, err := b.reach(ctx, e)
	return apparatus(name, err)
}

// anonymous takes the execution's random names out of one of assay's own
// messages, so that equal failures give equal traces.
func (e *execution) anonymous(message string) string {
	if e.setup.Workspace != "" {
		message = strings.ReplaceAll(message, e.setup.Workspace, "{{workspace}}")
	}
	return strings.ReplaceAll(message, e.setup.Namespace, "{{namespace}}")
}

// parseClock returns nil for no clock.
func parseClock(source string) (*tmpl.Template, error) {
	if source == "" {
		return nil, nil
	}
	clock, err := tmpl.Parse(source)
	if err != nil {
		return nil, err
	}
	for _, name := range clock.Variables() {
		if !strings.HasPrefix(name, "fixtures.") {
			return nil, fmt.Errorf("{{%s}} cannot set the clock: write a time, or a fixture such as {{fixtures.now}}", name)
		}
	}
	if len(clock.Variables()) == 0 {
		_, err = parseTime(source)
	}
	return clock, err
}

func (ex *Executor) now(c evidence.Case) (time.Time, error) {
	if ex.clock == nil {
		return time.Time{}, nil
	}
	text, err := ex.clock.Render(tmpl.ViewVars(evidence.View{Fixtures: c.Fixtures}, evidence.FieldFixtures))
	if err != nil {
		return time.Time{}, fmt.Errorf("clock: %w", err)
	}
	return parseTime(text)
}

// parseTime takes a time without a zone as UTC, so that it is the same everywhere.
func parseTime(text string) (time.Time, error) {
	spelt := strings.Replace(strings.TrimSpace(text), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.Parse(layout, spelt); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("the clock %q is not a time: write one such as 2030-01-31T09:00:00Z", text)
}
