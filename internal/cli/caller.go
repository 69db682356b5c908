package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/view"
)

// callerFlag comes before any command that the Python package runs. Standard input and
// output then carry JSON lines, and the end of the input stops the work as Ctrl-C does.
// The package and the binary ship together, so these lines are no public interface.
const callerFlag = "--caller"

// callerOpening is the first line of the input.
type callerOpening struct {
	Config      project.Given `json:"config"`
	Overlapping []string      `json:"overlapping"`
}

// callerEvent is a line of the output, besides the requests of [subprocess.Caller].
type callerEvent struct {
	// Message is what would have gone to stderr.
	Message  string          `json:"message,omitempty"`
	Progress *callerProgress `json:"progress,omitzero"`
	Outcome  *callerOutcome  `json:"outcome,omitzero"`
}

type callerProgress struct {
	Done     int64   `json:"done"`
	Total    int64   `json:"total"`
	Errors   int64   `json:"errors"`
	SpentUSD float64 `json:"spent_usd"`
	Text     string  `json:"text"`
}

// callerOutcome is a command's result in each form.
type callerOutcome struct {
	// Result is what --json would have printed.
	Result jsontext.Value `json:"result,omitzero"`
	Text   string         `json:"text"`
	HTML   string         `json:"html"`
	// Rates is set for a report.
	Rates []view.BestRate `json:"rates,omitempty"`
	// Negative is true where the exit code would be 1.
	Negative bool          `json:"negative"`
	Error    *view.Problem `json:"error,omitzero"`
}

// callerLink is the connection to the Python program, and collects what the command prints.
type callerLink struct {
	*subprocess.Caller
	config  project.Given
	printed strings.Builder
	outcome callerOutcome
}

// Write sends what is written to stderr.
func (c *callerLink) Write(message []byte) (int, error) {
	c.Send(callerEvent{Message: string(message)})
	return len(message), nil
}

// serveCaller runs the command for the Python package, and returns the exit code.
func (a *program) serveCaller() int {
	input := bufio.NewReader(a.stdin)
	var opening callerOpening
	line, err := input.ReadBytes('\n')
	if err == nil {
		err = json.Unmarshal(line, &opening)
	}
	if err != nil {
		fmt.Fprintf(a.stderr, "assay: %s is for the Python package: %v\n", callerFlag, err)
		return 2
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	link := &callerLink{Caller: subprocess.AttachCaller(input, a.stdout, opening.Overlapping, stop), config: opening.Config}
	a.caller, a.stdin, a.stdout, a.stderr = link, strings.NewReader(""), &link.printed, link
	a.result = &output{Writer: a.stdout}

	_, err = a.execute(ctx)
	link.outcome.Text = link.printed.String()
	link.outcome.Negative = errors.Is(err, errNegative)
	if err != nil && !link.outcome.Negative {
		link.outcome.Error = new(a.problem(err))
	}
	link.Send(callerEvent{Outcome: &link.outcome})
	return 0
}

// keepResult keeps the result that is being printed as text.
func (c *callerLink) keepResult(result any) (err error) {
	if report, ok := result.(app.Report); ok {
		c.outcome.Rates = view.BestRates(report.Report)
	}
	c.outcome.Result, err = json.Marshal(result, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return err
}

// progressEvents returns what reports progress, and how often to call it.
func (c *callerLink) progressEvents() (draw func(app.Progress), interval time.Duration) {
	return func(p app.Progress) {
		if p.Total > 0 {
			c.Send(callerEvent{Progress: &callerProgress{p.Done, p.Total, p.Errors, p.SpentUSD, progressLine(p)}})
		}
	}, 200 * time.Millisecond
}
