package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/redact"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/dataset/ingest/archive"
	"github.com/assay-eval/assay/internal/dataset/ingest/otlp"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/internal/view"
)

type importOptions struct {
	arm, format, dataset, where, sample, listen string
	fields                                      map[string]string
	redact                                      []string
	noRedact                                    bool
	langfuse                                    langfuseOptions
}

func (a *program) importCommand() *cobra.Command {
	var o importOptions
	cmd := &cobra.Command{
		Use:   "import [FILE...] --arm ARM",
		Short: "Bring in traces from OpenTelemetry, Langfuse, Inspect, promptfoo or a table",
		Long: `Import adds traces to an arm, which is then judged, labelled and reviewed like any other.
It keeps them in data/imports, out of git, so the source may be deleted afterwards.
Importing the same data again adds nothing.`,
		Example: `  assay import spans.json --arm prod
  assay import logs/run.eval --arm inspect-run
  assay import --listen localhost:4318 --arm prod
  assay import --langfuse --from 7d --sample 500 --arm prod`,
		RunE: func(cmd *cobra.Command, files []string) error {
			if err := o.check(files); err != nil {
				return usageError(cmd, err)
			}
			ctx, restore := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer restore()
			return a.importTraces(ctx, o, files)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.arm, "arm", "", "the arm to add the traces to; it is made if it is new")
	flags.StringVar(&o.format, "format", "", "otlp, langfuse, inspect, promptfoo, jsonl, json, csv, tsv or yaml (default: recognised)")
	flags.StringToStringVar(&o.fields, "field", nil, "a table's column for a field, as in output=answer")
	flags.StringVar(&o.dataset, "dataset", "", "join a new arm's rows to this dataset (default: they are their own)")
	flags.StringVar(&o.where, "where", "", `keep the traces of which this is true, as in 'environment == "production"'`)
	flags.StringVar(&o.sample, "sample", "", "keep a random number of traces, such as 500, or a share, such as 10%")
	flags.StringArrayVar(&o.redact, "redact", nil, "a regular expression to remove, as well as what the project's redact does")
	flags.BoolVar(&o.noRedact, "no-redact", false, "do not apply the project's redact")
	flags.StringVar(&o.listen, "listen", "", "receive OTLP/HTTP on this loopback address until Ctrl-C")
	o.langfuse.addFlags(cmd)
	a.addJSONFlag(cmd)
	return cmd
}

func (o importOptions) check(files []string) error {
	ways := slices.DeleteFunc([]bool{len(files) > 0, o.listen != "", o.langfuse.on}, func(chosen bool) bool { return !chosen })
	switch {
	case len(ways) != 1:
		return errors.New("say where the traces are, with one of FILE, --listen and --langfuse")
	case o.arm == "":
		return errors.New("say which arm the traces belong to, as in --arm prod")
	case len(files) == 0 && (o.format != "" || len(o.fields) > 0):
		return errors.New("--format and --field are for files")
	case !o.langfuse.on && o.langfuse.host+o.langfuse.from+o.langfuse.to != "":
		return errors.New("--host, --from and --to are for --langfuse; filter other sources with --where, as in 'started >= \"2026-01-31\"'")
	case o.listen != "" && o.sample != "" && !strings.HasSuffix(o.sample, "%"):
		return errors.New("a receiver cannot know how many traces will come: sample a share, as in --sample 10%")
	}
	return ingest.Source{Path: "traces", Format: ingest.Imported, Where: o.where}.Validate()
}

var fieldsKey = regexp.MustCompile(`fields: \{(\w+): ([^{}]+)\}`)

// inFlags rewords advice on a project's fields key for a file named on the command line.
func inFlags(err error) error {
	if err == nil || !fieldsKey.MatchString(err.Error()) {
		return err
	}
	return errors.New(fieldsKey.ReplaceAllString(err.Error(), "--field $1=$2"))
}

func (a *program) importTraces(ctx context.Context, o importOptions, files []string) error {
	sample, err := archive.ParseSample(o.sample)
	if err != nil {
		return err
	}
	arm, err := a.findImportArm(o.arm, o.dataset)
	if err != nil {
		return err
	}
	intake := archive.Intake{Path: arm.path, Where: o.where, Sample: sample}
	if o.noRedact {
		arm.redact = redact.Spec{}
	}
	arm.redact.Patterns = slices.Concat(arm.redact.Patterns, o.redact)
	redactor, err := redact.New(arm.redact, arm.dir)
	if err != nil {
		return err
	}
	if redactor != nil {
		defer redactor.Close()
		intake.Redactor = call.New(call.Options{Redactor: redactor})
	}

	var result archive.Result
	switch {
	case o.listen != "":
		result, err = a.receive(ctx, intake, arm, o.listen)
	case o.langfuse.on:
		result, err = a.download(ctx, intake, o.langfuse)
	default:
		var sources []ingest.Source
		if sources, err = o.sources(files); err == nil {
			result, err = intake.Files(ctx, sources)
			err = inFlags(err)
		}
	}
	if err == nil && result.Added+result.Updated+result.Known == 0 && o.listen == "" {
		err = errors.New("no trace was found, or none was left by --where and --sample: nothing was imported")
	}
	if err == nil && result.Total > 0 {
		err = arm.declare()
	}
	if err != nil {
		return err
	}
	imported := view.Import{Arm: arm.name, Result: result, Redacted: redactor != nil, HasCriteria: arm.hasCriteria}
	return a.printPage(imported, func(p *view.Page) { view.Imported(p, imported) })
}

func (o importOptions) sources(files []string) ([]ingest.Source, error) {
	var mapping ingest.Fields
	if fields, err := evidence.ValueOf(o.fields); err != nil {
		return nil, err
	} else if err := yamlfile.DecodeValue(fields, &mapping); err != nil {
		return nil, fmt.Errorf("--field: %w", err)
	}
	sources := make([]ingest.Source, len(files))
	for i, file := range files {
		if info, err := os.Stat(file); err != nil {
			return nil, err
		} else if info.IsDir() {
			return nil, fmt.Errorf("%s is a folder: name the files in it, as in %s/*", file, strings.TrimRight(file, "/"))
		}
		source := ingest.Source{Path: file, Format: o.format, Fields: mapping}
		var err error
		if source.Format, err = source.Recognise("."); err != nil {
			return nil, err
		}
		if source.HoldsTraces() && len(o.fields) > 0 {
			return nil, fmt.Errorf("%s holds traces, and --field is for tables", file)
		}
		sources[i] = source
	}
	return sources, nil
}

func (a *program) receive(ctx context.Context, intake archive.Intake, arm importArm, address string) (archive.Result, error) {
	listener, err := otlp.Listen(address)
	if err != nil {
		return archive.Result{}, err
	}
	defer listener.Close()
	fmt.Fprintf(a.stderr, "Listening until Ctrl-C. Start the application with:\n  OTEL_EXPORTER_OTLP_ENDPOINT=http://%s OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf\n", listener.Addr())
	intake.Progress = func(so archive.Result) {
		// A failure to declare the arm is reported when the receiver stops.
		if err := arm.declare(); err != nil {
			a.tell(err.Error())
			return
		}
		a.tell(fmt.Sprintf("%s has %s.", arm.name, view.Plural(so.Total, "trace")))
	}
	return intake.Listen(ctx, listener)
}
