package app

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/contract"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

// GateRequest asks whether some evidence meets a contract.
type GateRequest struct {
	// Contract is a path, or a name in the project's folder of contracts.
	Contract string
	// Arm names a run, and Observations a JSON file that another tool wrote. One is set.
	Arm, Observations string
	// Out, if set, is the file to write the report to.
	Out string
	// Bundle adds the rows behind the report to that file.
	Bundle bool
	// SigningKey is the file of a private key to sign it with.
	SigningKey string
}

func (r GateRequest) check() error {
	switch {
	case (r.Arm == "") == (r.Observations == ""):
		return notice.Errorf(notice.InvalidRequest, "a gate decides on one run or one file").
			Advise("give either %s or %s", notice.Arm, notice.Observations)
	case r.Out == "" && (r.Bundle || r.SigningKey != ""):
		return notice.Errorf(notice.InvalidRequest, "no file is to be written").
			Advise("%s and %s shape the file that %s writes: add %[3]s FILE", notice.Bundle, notice.Sign, notice.Out)
	case r.Bundle && r.Observations != "":
		return notice.Errorf(notice.InvalidRequest, "observations from a file come without rows").
			Advise("there is nothing to %s", notice.Bundle)
	}
	return nil
}

// Gate applies a contract, keeps the decision, and calls nothing. A Reject is no
// error: an error means that the evidence cannot decide.
func (a *App) Gate(ctx context.Context, request GateRequest) (*summary.Decision, error) {
	if err := request.check(); err != nil {
		return nil, err
	}
	key, err := readKey(request.SigningKey)
	if err != nil {
		return nil, err
	}
	file, at, err := a.contractNamed(ctx, request.Contract)
	if err != nil {
		return nil, err
	}
	if sameFile(request.Out, file.Path, file.LockPath(), request.Observations, request.SigningKey) {
		return nil, notice.Errorf(notice.Exists, "writing %s would replace a file that the gate reads", request.Out).
			Advise("choose another with %s", notice.Out)
	}
	var decision *summary.Decision
	if request.Observations != "" {
		decision, err = file.GateObservations(ctx, at, request.Observations)
	} else {
		decision, err = a.gateRun(ctx, file, at, request.Arm)
	}
	if err != nil || request.Out == "" {
		return decision, err
	}
	write := decision.Report.Write
	if request.Bundle {
		write = decision.Bundle.Write
	}
	return decision, disk.WriteWith(request.Out, func(w io.Writer) error { return write(w, key) })
}

func (a *App) gateRun(ctx context.Context, file *contract.File, at contract.Place, name string) (*summary.Decision, error) {
	run, err := a.runPreferring(ctx, name, file.Evaluation)
	if err != nil {
		return nil, err
	}
	decision, err := file.GateRun(ctx, at, run)
	if errors.Is(err, gate.ErrNeedsLabels) {
		return nil, notice.Wrap(err).Advise("To label it: %s", notice.LabelsDraw.With(notice.Arm, name).With(notice.Out, "sheet.csv"))
	}
	return decision, err
}

// sameFile reports whether path exists and is one of the others.
func sameFile(path string, others ...string) bool {
	info, err := os.Stat(path)
	return err == nil && slices.ContainsFunc(others, func(other string) bool {
		otherInfo, err := os.Stat(other)
		return err == nil && os.SameFile(info, otherInfo)
	})
}
