package cli

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
)

func (a *program) importCommand() *cobra.Command {
	var (
		request      app.ImportRequest
		langfuse     app.LangfuseRequest
		fromLangfuse bool
	)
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
			if fromLangfuse {
				request.Langfuse = &langfuse
			} else if langfuse.Host+langfuse.From+langfuse.To != "" {
				return usageError(cmd, errors.New(`--host, --from and --to are for --langfuse; filter other sources with --where, as in 'started >= "2026-01-31"'`))
			}
			request.Files, request.Listening = files, a.tellListening
			ctx, restore := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer restore()
			imported, err := a.app().Import(ctx, request)
			if err != nil {
				return err
			}
			return a.printPage(imported, func(p *view.Page) { view.Imported(p, imported) })
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&request.Arm, "arm", "", "the arm to add the traces to; it is made if it is new")
	flags.StringVar(&request.Format, "format", "", "otlp, langfuse, inspect, promptfoo, jsonl, json, csv, tsv, yaml, xlsx or parquet (default: recognised)")
	addSheetFlag(cmd, &request.Sheet)
	flags.StringToStringVar(&request.Fields, "field", nil, "a table's column for a field, as in output=answer")
	flags.StringVar(&request.Dataset, "dataset", "", "join a new arm's rows to this dataset (default: they are their own)")
	flags.StringVar(&request.Where, "where", "", `keep the traces of which this is true, as in 'environment == "production"'`)
	flags.StringVar(&request.Sample, "sample", "", "keep a random number of traces, such as 500, or a share, such as 10%")
	flags.StringArrayVar(&request.Redact, "redact", nil, "a regular expression to remove, as well as what the project's redact does")
	flags.BoolVar(&request.NoRedact, "no-redact", false, "do not apply the project's redact")
	flags.StringVar(&request.Listen, "listen", "", "receive OTLP/HTTP on this loopback address until Ctrl-C")
	flags.BoolVar(&fromLangfuse, "langfuse", false, "download traces from Langfuse's API")
	flags.StringVar(&langfuse.Host, "host", "", "Langfuse's address (default $LANGFUSE_BASE_URL, or $LANGFUSE_HOST)")
	flags.StringVar(&langfuse.From, "from", "", "download from this `date`, time or age, such as 2026-01-31 or 7d (default: the start)")
	flags.StringVar(&langfuse.To, "to", "", "download up to this `date`, time or age (default: now)")
	flags.StringVar(&langfuse.PublicKeyEnv, "public-key-env", "LANGFUSE_PUBLIC_KEY", "the variable that holds Langfuse's public key")
	flags.StringVar(&langfuse.SecretKeyEnv, "secret-key-env", "LANGFUSE_SECRET_KEY", "the variable that holds Langfuse's secret key")
	a.addJSONFlag(cmd)
	return cmd
}

func (a *program) tellListening(address net.Addr) {
	fmt.Fprintf(a.stderr, "Listening until Ctrl-C. Start the application with:\n  OTEL_EXPORTER_OTLP_ENDPOINT=http://%s OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf\n", address)
}
