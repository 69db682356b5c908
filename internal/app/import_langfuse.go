package app

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/assay-eval/assay/internal/dataset/ingest/archive"
	"github.com/assay-eval/assay/internal/dataset/ingest/langfuse"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/text/secret"
	"github.com/assay-eval/assay/notice"
)

// LangfuseRequest says which traces to download from Langfuse's API.
type LangfuseRequest struct {
	// Host is by default $LANGFUSE_BASE_URL, or $LANGFUSE_HOST.
	Host string
	// From and To are dates, times or ages such as "7d". By default they are the start and now.
	From, To string
	// PublicKeyEnv and SecretKeyEnv name the variables that hold the keys.
	PublicKeyEnv, SecretKeyEnv string
}

func (a *App) download(ctx context.Context, intake archive.Intake, request LangfuseRequest) (archive.Result, error) {
	// There is no default host: keys must not go to a region that they are not for.
	host := cmp.Or(request.Host, secret.Getenv("LANGFUSE_BASE_URL"), secret.Getenv("LANGFUSE_HOST"))
	if address, err := url.Parse(host); err != nil || address.Host == "" || !strings.HasPrefix(address.Scheme, "http") || address.User != nil {
		return archive.Result{}, notice.Errorf(notice.InvalidRequest, "say where Langfuse is").Advise("name it as in %s https://cloud.langfuse.com", notice.Host)
	}
	now := time.Now()
	from, _, fromErr := parseMoment(request.From, now)
	to, _, toErr := parseMoment(cmp.Or(request.To, "0s"), now)
	public, publicErr := secret.Get(request.PublicKeyEnv)
	private, privateErr := secret.Get(request.SecretKeyEnv)
	if err := errors.Join(fromErr, toErr, publicErr, privateErr); err != nil {
		return archive.Result{}, err
	}
	if !from.Before(to) {
		return archive.Result{}, notice.Errorf(notice.InvalidRequest, "the period is empty").Advise("%s must be earlier than %s", notice.From, notice.To)
	}
	calls := call.New(call.Options{Concurrency: 1, Retries: 6})
	defer calls.Close()
	client := &langfuse.Client{Calls: calls, Host: host, PublicKey: public, SecretKey: private}
	a.notify(notice.New(notice.Importing, host, "Downloading from %s", host))
	redactor := ""
	if by, ok := intake.Redactor.(*call.Client); ok {
		redactor = by.RedactorID().String() // pages saved under other rules must not be reused
	}
	result, err := intake.Download(ctx, client, langfuse.Position{From: from, To: to}, request.From, request.To, redactor)
	for _, note := range calls.Notes() {
		a.notify(notice.New(notice.Importing, host, "%s", note))
	}
	return result, err
}
