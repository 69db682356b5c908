package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/dataset/ingest/archive"
	"github.com/assay-eval/assay/internal/dataset/ingest/langfuse"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/text/secret"
)

type langfuseOptions struct {
	on                                         bool
	host, from, to, publicKeyEnv, secretKeyEnv string
}

func (o *langfuseOptions) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&o.on, "langfuse", false, "download traces from Langfuse's API")
	flags.StringVar(&o.host, "host", "", "Langfuse's address (default $LANGFUSE_BASE_URL, or $LANGFUSE_HOST)")
	flags.StringVar(&o.from, "from", "", "download from this `date`, time or age, such as 2026-01-31 or 7d (default: the start)")
	flags.StringVar(&o.to, "to", "", "download up to this `date`, time or age (default: now)")
	flags.StringVar(&o.publicKeyEnv, "public-key-env", "LANGFUSE_PUBLIC_KEY", "the variable that holds Langfuse's public key")
	flags.StringVar(&o.secretKeyEnv, "secret-key-env", "LANGFUSE_SECRET_KEY", "the variable that holds Langfuse's secret key")
}

func (a *program) download(ctx context.Context, intake archive.Intake, o langfuseOptions) (archive.Result, error) {
	// There is no default host: keys must not go to a region that they are not for.
	host := cmp.Or(o.host, os.Getenv("LANGFUSE_BASE_URL"), os.Getenv("LANGFUSE_HOST"))
	if address, err := url.Parse(host); err != nil || address.Host == "" || !strings.HasPrefix(address.Scheme, "http") || address.User != nil {
		return archive.Result{}, errors.New("say where Langfuse is, as in --host https://cloud.langfuse.com")
	}
	now := time.Now()
	from, fromErr := parseMoment(o.from, now)
	to, toErr := parseMoment(cmp.Or(o.to, "0s"), now)
	public, publicErr := secret.Get(o.publicKeyEnv)
	private, privateErr := secret.Get(o.secretKeyEnv)
	if err := errors.Join(fromErr, toErr, publicErr, privateErr); err != nil {
		return archive.Result{}, err
	}
	if !from.Before(to) {
		return archive.Result{}, errors.New("--from must be earlier than --to")
	}
	calls := call.New(call.Options{Concurrency: 1, Retries: 6})
	defer calls.Close()
	client := &langfuse.Client{Calls: calls, Host: host, PublicKey: public, SecretKey: private}
	a.tell("Downloading from " + host)
	redactor := ""
	if by, ok := intake.Redactor.(*call.Client); ok {
		redactor = by.RedactorID().String() // pages saved under other rules must not be reused
	}
	result, err := intake.Download(ctx, client, langfuse.Position{From: from, To: to}, o.from, o.to, redactor)
	for _, note := range calls.Notes() {
		a.tell(note)
	}
	return result, err
}

// parseMoment reads a date or a time, in UTC unless it has a zone, or an age.
func parseMoment(text string, now time.Time) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly, time.DateTime, "2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01-02 15:04"} {
		if moment, err := time.Parse(layout, text); err == nil {
			return moment, nil
		}
	}
	if days, err := strconv.Atoi(strings.TrimSuffix(text, "d")); err == nil && strings.HasSuffix(text, "d") && days >= 0 {
		return now.AddDate(0, 0, -days), nil
	}
	if age, err := time.ParseDuration(text); err == nil && age >= 0 {
		return now.Add(-age), nil
	}
	return time.Time{}, fmt.Errorf("%q is not a time: write 2026-01-31, 2026-01-31T09:00:00Z, or an age such as 12h or 7d", text)
}
