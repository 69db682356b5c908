package app

import (
	"context"
	"errors"
	"net"
	"os"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/redact"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/dataset/ingest/archive"
	"github.com/assay-eval/assay/internal/dataset/ingest/otlp"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// ImportRequest asks for traces to be added to an arm. They come from exactly one
// of Files, Listen and Langfuse.
type ImportRequest struct {
	// Arm is made if it is new, and so is its project.
	Arm string
	// Dataset is what a new arm's rows join. By default they are their own.
	Dataset string

	Files []string
	// Format is that of the files, if it is not to be recognised.
	Format string
	// Sheet is the sheet to read of each workbook.
	Sheet string
	// Fields names a table's column for each field.
	Fields map[string]string

	// Listen is a loopback address at which to receive OTLP until the context ends.
	Listen string
	// Listening, if set, is told the address once traces can be sent to it.
	Listening func(net.Addr)

	Langfuse *LangfuseRequest

	// Where is an expression that is true of the traces to keep.
	Where string
	// Sample is a number of traces to keep, or a share such as "10%".
	Sample string
	// Redact holds patterns to remove, beside the project's unless NoRedact is set.
	Redact   []string
	NoRedact bool
}

// Imported is what an import did to an arm.
type Imported struct {
	Arm string `json:"arm"`
	archive.Result
	Redacted    bool `json:"-"`
	HasCriteria bool `json:"-"`
}

func (r ImportRequest) check() error {
	sources := slices.DeleteFunc([]bool{len(r.Files) > 0, r.Listen != "", r.Langfuse != nil}, func(chosen bool) bool { return !chosen })
	switch {
	case len(sources) != 1:
		return notice.Errorf(notice.InvalidRequest, "say where the traces are").Advise("give one of FILE, %s and %s", notice.Listen, notice.Langfuse)
	case r.Arm == "":
		return notice.Errorf(notice.InvalidRequest, "say which arm the traces belong to").Advise("name it as in %s prod", notice.Arm)
	case len(r.Files) == 0 && (r.Format != "" || len(r.Fields) > 0):
		return notice.Errorf(notice.InvalidRequest, "no file is named").Advise("%s and %s are for files", notice.Format, notice.Field)
	case r.Listen != "" && r.Sample != "" && !strings.HasSuffix(r.Sample, "%"):
		return notice.Errorf(notice.InvalidRequest, "a receiver cannot know how many traces will come").Advise("sample a share, as in %s 10%%", notice.Sample)
	}
	if err := (ingest.Source{Path: "traces", Format: ingest.Imported, Where: r.Where}).Validate(); err != nil {
		return notice.Errorf(notice.InvalidRequest, "%w", err)
	}
	return nil
}

// Import adds traces to an arm. Importing the same data again adds nothing.
func (a *App) Import(ctx context.Context, request ImportRequest) (Imported, error) {
	if err := request.check(); err != nil {
		return Imported{}, err
	}
	sample, err := archive.ParseSample(request.Sample)
	if err != nil {
		return Imported{}, notice.Errorf(notice.InvalidRequest, "%w", err)
	}
	arm, err := a.findImportArm(request.Arm, request.Dataset)
	if err != nil {
		return Imported{}, err
	}
	if request.NoRedact {
		arm.redact = redact.Spec{}
	}
	arm.redact.Patterns = slices.Concat(arm.redact.Patterns, request.Redact)
	redactor, err := redact.New(arm.redact, arm.dir)
	if err != nil {
		return Imported{}, err
	}
	intake := archive.Intake{Path: arm.path, Where: request.Where, Sample: sample}
	if redactor != nil {
		defer redactor.Close()
		intake.Redactor = call.New(call.Options{Redactor: redactor})
	}

	var result archive.Result
	switch {
	case request.Listen != "":
		result, err = a.receive(ctx, intake, arm, request)
	case request.Langfuse != nil:
		result, err = a.download(ctx, intake, *request.Langfuse)
	default:
		result, err = importFiles(ctx, intake, request)
	}
	if err != nil {
		return Imported{}, err
	}
	if result.Added+result.Updated+result.Known == 0 && request.Listen == "" {
		return Imported{}, notice.Errorf(notice.NotFound, "no trace was found, so nothing was imported").Advise("check any %s and %s", notice.Where, notice.Sample)
	}
	if result.Total > 0 {
		err = arm.declare()
	}
	return Imported{Arm: arm.name, Result: result, Redacted: redactor != nil, HasCriteria: arm.hasCriteria}, err
}

func importFiles(ctx context.Context, intake archive.Intake, request ImportRequest) (archive.Result, error) {
	sources, err := request.sources()
	if err != nil {
		return archive.Result{}, err
	}
	result, err := intake.Files(ctx, sources)
	if column, ok := errors.AsType[*ingest.ColumnError](err); ok {
		err = notice.Wrap(err).Advise("For a file that is in no project, write that as in %s %s=%s", notice.Field, column.Field, column.Column)
	}
	return result, err
}

func (r ImportRequest) sources() ([]ingest.Source, error) {
	fields, err := evidence.ValueOf(r.Fields)
	if err != nil {
		return nil, err
	}
	var mapping ingest.Fields
	if err := yamlfile.DecodeValue(fields, &mapping); err != nil {
		return nil, notice.Errorf(notice.InvalidRequest, "%w", err).Advise("correct %s", notice.Field)
	}
	sources := make([]ingest.Source, len(r.Files))
	for i, file := range r.Files {
		info, err := os.Stat(file)
		if err != nil {
			return nil, notice.Errorf(notice.NotFound, "%w", err)
		}
		if info.IsDir() {
			return nil, notice.Errorf(notice.InvalidRequest, "%s is a folder: name the files in it, as in %s/*", file, strings.TrimRight(file, "/"))
		}
		source := ingest.Source{Path: file, Format: r.Format, Sheet: r.Sheet, Fields: mapping}
		if source.Format, err = source.Recognise("."); err != nil {
			return nil, err
		}
		if source.HoldsTraces() && len(r.Fields) > 0 {
			return nil, notice.Errorf(notice.InvalidRequest, "%s holds traces", file).Advise("%s is for tables", notice.Field)
		}
		sources[i] = source
	}
	return sources, nil
}

func (a *App) receive(ctx context.Context, intake archive.Intake, arm importArm, request ImportRequest) (archive.Result, error) {
	listener, err := otlp.Listen(request.Listen)
	if err != nil {
		return archive.Result{}, err
	}
	defer listener.Close()
	if request.Listening != nil {
		request.Listening(listener.Addr())
	}
	intake.Progress = func(sofar archive.Result) {
		// The import fails in the same way when the receiver stops.
		if err := arm.declare(); err != nil {
			a.notify(notice.New(notice.Failed, arm.name, "%v", err))
			return
		}
		a.notify(notice.New(notice.Importing, arm.name, "%s has %s.", arm.name, prose.Plural(sofar.Total, "trace")))
	}
	return intake.Listen(ctx, listener)
}
