package baseline

import "time"

// Summary is a baseline in brief.
type Summary struct {
	Name   string    `json:"name"`
	Arm    string    `json:"arm"`
	Run    string    `json:"run"`
	Reason string    `json:"reason"`
	Goal   string    `json:"goal,omitempty"`
	Round  string    `json:"round,omitempty"`
	At     time.Time `json:"promoted"`
}

// Summary returns the baseline in brief, or nil if b is nil.
func (b *Baseline) Summary() *Summary {
	if b == nil {
		return nil
	}
	return &Summary{Name: b.Name, Arm: b.Manifest.Arm, Run: b.Run, Reason: b.Reason, Goal: b.Goal, Round: b.Round, At: b.Promoted}
}
