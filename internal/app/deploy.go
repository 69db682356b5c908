package app

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/deploy"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/notice"
)

// DeploySheetRequest asks what production must match.
type DeploySheetRequest struct {
	// Name is a run, a baseline or an arm. An arm stands for the run that it was last
	// promoted with, or else for its latest.
	Name, Evaluation string
	// Capture is a capture, an arm of imported traces or a file of records, to check against the sheet.
	Capture string
	// AllCaptures checks every saved capture instead.
	AllCaptures bool
}

// DeploySheet is what production must match, and whether it does.
type DeploySheet struct {
	*deploy.Sheet
	Freshness
}

// DeploySheet describes a run for those who deploy it, and checks captures against it.
func (a *App) DeploySheet(ctx context.Context, request DeploySheetRequest) (DeploySheet, error) {
	if request.Name == "" {
		return DeploySheet{}, notice.Errorf(notice.InvalidRequest, "no arm is named").Advise("name the arm with %s", notice.Config)
	}
	p, st, err := a.open(ctx)
	if err != nil {
		return DeploySheet{}, err
	}
	_, evaluator, err := a.evaluator(ctx, string(notice.DeploySheet))
	if err != nil {
		return DeploySheet{}, err
	}
	promoted, run, err := a.deployedRun(ctx, p, request.Name, request.Evaluation)
	if err != nil {
		return DeploySheet{}, err
	}
	deployed, err := evaluator.Deployed(ctx, run, promoted)
	if err != nil {
		return DeploySheet{}, err
	}
	sheet, err := deploy.NewSheet(ctx, st, run, promoted, deployed)
	if err != nil {
		return DeploySheet{}, err
	}
	captures, err := request.captures(ctx, p)
	if err != nil {
		return DeploySheet{}, err
	}
	if err := sheet.Check(ctx, st, captures...); err != nil {
		return DeploySheet{}, err
	}
	result := DeploySheet{Sheet: sheet}
	if promoted == nil {
		result.Freshness = a.freshness(ctx, run)
	}
	return result, nil
}

// deployedRun resolves [DeploySheetRequest.Name]. The baseline is nil if the run was never promoted.
func (a *App) deployedRun(ctx context.Context, p *project.Project, name, evaluation string) (*baseline.Baseline, Run, error) {
	if baseline.IsName(name) {
		return a.baselineNamed(ctx, name, evaluation, "")
	}
	baselines, err := baseline.List(p.Dir)
	if err != nil {
		return nil, Run{}, err
	}
	for _, b := range slices.Backward(baselines) {
		if (b.Manifest.Arm == name || b.Run == name) && (evaluation == "" || b.Manifest.Evaluation == evaluation) {
			run, err := a.promotedRun(ctx, b)
			return b, run, err
		}
	}
	runs, err := a.runsNamed(ctx, name, evaluation)
	if err != nil {
		return nil, Run{}, err
	}
	return nil, runs[len(runs)-1], nil
}

func (r DeploySheetRequest) captures(ctx context.Context, p *project.Project) ([]*deploy.Capture, error) {
	switch {
	case r.AllCaptures:
		return deploy.Captures(p)
	case r.Capture == "":
		return nil, nil
	}
	capture, err := deploy.FindCapture(ctx, p, r.Capture)
	return []*deploy.Capture{capture}, err
}

// Captures lists what exports of production records say was run.
type Captures struct {
	Captures []*deploy.Capture `json:"captures"`
}

// Captures lists the saved captures.
func (a *App) Captures() (Captures, error) {
	p, err := a.Project()
	if err != nil {
		return Captures{}, err
	}
	captures, err := deploy.Captures(p)
	return Captures{Captures: captures}, err
}

// AddCaptureRequest says how to read an export of production records.
type AddCaptureRequest struct {
	Name string
	// File is relative to the working folder. Its Format is recognised if it is empty.
	File, Format string
	// Sheet is the sheet to read of a workbook.
	Sheet string
	// Where keeps only the records of which the expression is true.
	Where string
	// Ran gives the column or JSONPath of each key, beside the usual columns.
	Ran map[string]string
	// Python or JavaScript names a function from a record to what it ran, as file:function.
	Python, JavaScript string
}

// AddCapture counts an export's records by what they ran, and saves the counts in place
// of any capture of that name. The result lists only the new capture.
func (a *App) AddCapture(ctx context.Context, request AddCaptureRequest) (Captures, error) {
	p, err := a.Project()
	if err != nil {
		return Captures{}, err
	}
	capture, err := deploy.AddCapture(ctx, p, deploy.Export{
		Name:     request.Name,
		Source:   ingest.Source{Path: request.File, Format: request.Format, Sheet: request.Sheet, Where: request.Where},
		Ran:      namedColumns(request.Ran),
		Function: subprocess.Spec{Python: request.Python, JavaScript: request.JavaScript},
	})
	if err != nil {
		return Captures{}, err
	}
	return Captures{Captures: []*deploy.Capture{capture}}, nil
}
