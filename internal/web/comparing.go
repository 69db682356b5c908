package web

import (
	"net/http"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/notice"
)

// comparing reads the parameters that the comparison and the leaderboard share.
func (r *request) comparing() app.Comparing {
	return app.Comparing{
		Selection: app.Selection{Names: r.all("arm"), Evaluation: r.FormValue("evaluation"), Split: r.FormValue("split"), Tags: r.all("tag")},
		Goal:      r.FormValue("goal"), Round: r.FormValue("round"), Measures: r.all("measure"), Purpose: app.BrowsingResults,
	}
}

// refusal says why runs that were found cannot be compared, for the template "refusal".
type refusal struct {
	Cause error
	// JudgeAlike is set if they were not measured alike.
	JudgeAlike *notice.Action
}

// refusalOf tells an error that a page shows beside its menus from one that ends the page.
func (r *request) refusalOf(found app.Compared, err error) (*refusal, error) {
	if err == nil || len(found.Runs) == 0 || statusOf(err) >= http.StatusInternalServerError {
		return nil, err
	}
	if notice.CodeOf(err) == notice.NotFound {
		r.status = http.StatusNotFound
	}
	if notice.CodeOf(err) == notice.Mismatch {
		return &refusal{Cause: err, JudgeAlike: notice.NextAfter(err)}, nil
	}
	return &refusal{Cause: err}, nil
}

// pathOfRun is empty for a run that is only in a baseline's file.
func pathOfRun(run app.Run, chosen []notice.Argument) string {
	if run.Row == 0 {
		return ""
	}
	return scopeOf(chosen).Within(link("runs", run.Name))
}
