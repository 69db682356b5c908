package session

import "github.com/assay-eval/assay/evidence"

// sightings follows what an application reports, turn by turn. One turn that
// says nothing of some activity leaves it unseen for the whole execution.
type sightings struct {
	// earlier is what every turn before the latest reported.
	earlier, latest evidence.Activity
	severalTurns    bool
}

// nextTurn begins a turn, counted from 1, of which nothing is known yet.
func (s *sightings) nextTurn(turn int) {
	s.earlier, s.severalTurns = s.earlier.And(s.latest), turn > 1
	if turn == 1 {
		s.earlier = evidence.AllActivity()
	}
	s.latest = evidence.Activity{}
}

// note takes the reply to the latest turn.
func (s *sightings) note(session evidence.Session, steps []evidence.Step) {
	s.latest = evidence.ActivityIn(steps)
	if reporter, ok := session.(evidence.Reporter); ok {
		s.latest = s.latest.Or(reporter.Reported())
	}
}

func (s *sightings) facts() evidence.Facts {
	facts := s.earlier.And(s.latest).Facts()
	if s.severalTurns && s.earlier.ToolCalls && !s.latest.ToolCalls {
		facts |= evidence.FactToolsSeenUntilLastTurn
	}
	return facts
}
