package summary

import "github.com/assay-eval/assay/stats"

// Class is one of the few values that the references take, where a criterion checks that
// the output equals the reference. A criterion's classes, in order, are the rows and the
// columns of its confusion matrix. The counts are of answers, so each repeat is one.
type Class struct {
	Name string `json:"class"`
	// Actual counts the answers whose reference is the class, and Predicted those that name it.
	Actual    int `json:"actual"`
	Predicted int `json:"predicted"`
	// Precision is the share of the answers naming the class that are right. It is not
	// defined if none does.
	Precision stats.Estimate `json:"precision"`
	// Recall is the share of the class's cases that were answered right.
	Recall stats.Estimate `json:"recall"`
	// PredictedAs splits Actual by the class that the answer names, and Other counts
	// the rest: answers that name no class, and failures of the application.
	PredictedAs []int `json:"predicted_as"`
	Other       int   `json:"other"`
}
