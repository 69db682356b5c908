package archive

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/dataset/ingest/langfuse"
	"github.com/assay-eval/assay/internal/dataset/ingest/otlp"
	"github.com/assay-eval/assay/internal/dataset/ingest/traces"
	"github.com/assay-eval/assay/internal/text/disk"
)

// Intake is the way into one arm's file.
type Intake struct {
	// Path is the arm's file.
	Path   string
	Where  string
	Sample Sample
	// Redactor may be nil. Nothing is written beside the arm's file before it has run.
	Redactor traces.Redactor
	// Progress is told what the arm has gained so far, while a receiver runs.
	Progress func(Result)
}

// Files imports files, whose Format must be set.
func (in Intake) Files(ctx context.Context, sources []ingest.Source) (Result, error) {
	for i := range sources {
		sources[i].Where = in.Where
	}
	return Add(ctx, in.Path, Redacted(ctx, in.Sample.Of(ingest.Traces(".", sources)), in.Redactor))
}

// openSpool takes up the spans that an earlier import from the same source left.
func (in Intake) openSpool(source string) (*traces.Spool, *flock.Flock, error) {
	if err := Prepare(in.Path); err != nil {
		return nil, nil, err
	}
	lock := flock.New(beside(in.Path, source+".lock"))
	if held, err := lock.TryLock(); err != nil || !held {
		return nil, nil, errors.Join(errors.New("another import is filling this arm in the same way: stop it, or use another arm"), err)
	}
	spool, err := traces.OpenSpool(beside(in.Path, source))
	if err != nil {
		return nil, nil, errors.Join(err, lock.Close())
	}
	return spool, lock, nil
}

func (in Intake) spool(ctx context.Context, spool *traces.Spool, span traces.Span) error {
	if in.Redactor != nil {
		if err := span.Redact(ctx, in.Redactor); err != nil {
			return err
		}
	}
	return spool.Add(span)
}

// Listen receives OTLP until ctx ends. Spans are on disk before they are
// acknowledged, and traces join the arm as they finish.
func (in Intake) Listen(ctx context.Context, listener net.Listener) (Result, error) {
	const quiet = time.Second
	spool, lock, err := in.openSpool("received")
	if err != nil {
		return Result{}, err
	}
	defer lock.Close()
	receiver := otlp.Receiver(func(ctx context.Context, spans []traces.Span) error {
		for _, span := range spans {
			if err := in.spool(ctx, spool, span); err != nil {
				return err
			}
		}
		return spool.Sync()
	})
	server := &http.Server{Handler: receiver, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute}
	served := make(chan error, 1)
	go func() { served <- server.Serve(listener) }()

	var total Result
	finishing := context.WithoutCancel(ctx)
	settle := func(quiet time.Duration) error {
		if !spool.HasSettled(quiet) {
			return nil
		}
		result, err := Add(finishing, in.Path, in.Sample.Of(despiteUnknownColumns(ingest.Filter(spool.Settled(quiet), in.Where))))
		total = total.Then(result)
		if err == nil && result.Added+result.Updated > 0 {
			in.Progress(total)
		}
		return err
	}
	for pause := quiet; err == nil && ctx.Err() == nil; {
		select {
		case <-ctx.Done():
		case err = <-served:
		case <-time.After(pause):
			started := time.Now()
			err = settle(quiet)
			pause = max(quiet, 10*time.Since(started)) // each one copies the arm's file
		}
	}
	if err = errors.Join(err, server.Shutdown(finishing)); err == nil {
		err = settle(0)
	}
	if err != nil {
		return total, errors.Join(fmt.Errorf("%w\nThe spans received are kept, and join the arm when it next listens", err), spool.Close())
	}
	return total, spool.Remove()
}

// despiteUnknownColumns is for a few traces of many, which need not have every column.
func despiteUnknownColumns(from iter.Seq2[traces.Trace, error]) iter.Seq2[traces.Trace, error] {
	return func(yield func(traces.Trace, error) bool) {
		for trace, err := range from {
			if errors.Is(err, ingest.ErrUnknownColumn) || !yield(trace, err) {
				return
			}
		}
	}
}

// Download imports from Langfuse's API. One that was cut short goes on from its
// last page if it had the same request, which says what the user asked for.
func (in Intake) Download(ctx context.Context, client *langfuse.Client, at langfuse.Position, request ...string) (Result, error) {
	name := "langfuse-" + evidence.Hash("download", append(request, client.Host, client.PublicKey)).Short()
	spool, lock, err := in.openSpool(name)
	if err != nil {
		return Result{}, err
	}
	defer os.Remove(lock.Path())
	defer lock.Close()
	bookmark := beside(in.Path, name+".json")
	saved, err := os.ReadFile(bookmark)
	if err == nil {
		err = json.Unmarshal(saved, &at)
		client.Calls.Note("This went on from where an earlier import stopped, and so ends at " + at.To.Format(time.RFC3339) + ".")
	} else if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	for err == nil && !at.Done() {
		if at, err = client.Next(ctx, at, func(span traces.Span) error { return in.spool(ctx, spool, span) }); err == nil {
			err = spool.Sync()
		}
		if err == nil {
			err = disk.WriteFile(bookmark, evidence.Canonical(at))
		}
	}
	var result Result
	if err == nil {
		result, err = Add(ctx, in.Path, in.Sample.Of(ingest.Filter(spool.Traces(), in.Where)))
	}
	if err != nil {
		return result, errors.Join(fmt.Errorf("%w\nRun the command again to go on from the last page that was read", err), spool.Close())
	}
	return result, errors.Join(os.Remove(bookmark), spool.Remove())
}
