package metric

import (
	"context"
	"fmt"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/model/call"
)

// function is a metric in Python or JavaScript, or a command.
type function struct{ spec subprocess.Spec }

func (f function) validate() error { return f.spec.Validate() }

func (f function) build(env Env) (*Adapter, error) {
	pool, err := subprocess.NewPool(f.spec, subprocess.Metric, env.Dir, env.Concurrency)
	if err != nil {
		return nil, err
	}
	id, versioned := pool.Identity()
	redactor := f.spec.ArgumentRedactor(env.Calls)
	return &Adapter{
		Metric: pooled{pool, f.spec.Address()}, ID: redactor.Cover(identify("function", id)), Versioned: versioned, Code: pool.Code(),
		redactor: redactor, spender: env.Calls.Spender("metric " + f.spec.Address()), ready: pool.Ready, close: pool.Close,
	}, nil
}

type pooled struct {
	pool *subprocess.Pool
	name string
}

// Needs includes metadata, latency and cost: a metric is not compared with
// labels, and is computed for each execution.
func (pooled) Needs() evidence.Fields {
	return evidence.Fields{Reads: subprocess.Shown | evidence.FieldMetadata | evidence.FieldLatency | evidence.FieldCost}
}

// Measure implements [evidence.Metric].
func (p pooled) Measure(ctx context.Context, view evidence.View) (float64, bool, error) {
	reply, err := p.pool.Exchange(ctx, subprocess.Evidence(view))
	if err != nil {
		return 0, false, fmt.Errorf("metric %s: %w", p.name, err)
	}
	result := reply.Result
	call.ChargeResult(ctx, result)
	if view.Facts.Unseen().And(reply.Read).Any() {
		return 0, false, nil
	}
	given := result.Any()
	if long, ok := given.(map[string]any); ok && long["usage"] != nil {
		if value, has := long["value"]; has {
			given = value
		}
	}
	return numberOf(given)
}
