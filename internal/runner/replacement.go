package runner

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
)

// Replacement builds the judge that a criterion would have if the project gave it this
// one. Unlike [Runner.Judge], it leaves the evaluation's other criteria their own judges.
func (r *Runner) Replacement(ctx context.Context, evaluation string, spec judge.Spec, criterion evidence.Criterion) (*judge.Adapter, error) {
	return r.judgeAmong(ctx, replaced(r.peersIn(evaluation), criterion, spec), spec, criterion)
}

// ChangedWith names the other criteria whose judges would change with such a replacement,
// because they are asked in one call with this one.
func (r *Runner) ChangedWith(ctx context.Context, evaluation string, spec judge.Spec, criterion evidence.Criterion) (names []string) {
	before := r.peersIn(evaluation)
	after := replaced(before, criterion, spec)
	for _, peer := range before {
		if peer.Criterion == criterion || peer.Judge.IsZero() {
			continue
		}
		was, fault := r.judgeAmong(ctx, before, peer.Judge, peer.Criterion)
		now, laterFault := r.judgeAmong(ctx, after, peer.Judge, peer.Criterion)
		// A judge that only another program can build is taken to stay as it is.
		if fault == nil && laterFault == nil && was.ID != now.ID {
			names = append(names, peer.Criterion.Name)
		}
	}
	return names
}

func replaced(peers []judge.Peer, criterion evidence.Criterion, spec judge.Spec) []judge.Peer {
	peers = slices.Clone(peers)
	for i := range peers {
		if peers[i].Criterion == criterion {
			peers[i].Judge = spec
		}
	}
	return peers
}
