package session

import (
	"slices"

	"github.com/assay-eval/assay/evidence"
)

// sightings follows what an application reports, turn by turn. One turn that
// says nothing of some activity leaves it unseen for the whole execution.
type sightings struct {
	// earlier is what every turn before the latest reported.
	earlier, latest evidence.Activity
	severalTurns    bool
	// offered has the tools offered to a model in each turn that did not say what it called.
	offered [][]string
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

// noteOffered takes the tools that a model was offered in the latest turn.
func (s *sightings) noteOffered(tools []string) {
	if !s.latest.ToolCalls {
		s.offered = append(s.offered, tools)
	}
}

// offeredThroughout returns the tools that were offered in every turn that did not
// say what it called, and whether there are such turns and each offered some.
func (s *sightings) offeredThroughout() (tools []string, everyTurn bool) {
	for i, offered := range s.offered {
		if len(offered) == 0 {
			return nil, false
		}
		if i == 0 {
			tools = slices.Clone(offered)
		}
		tools = slices.DeleteFunc(tools, func(tool string) bool { return !slices.Contains(offered, tool) })
	}
	return tools, len(s.offered) > 0
}

func (s *sightings) facts() evidence.Facts {
	facts := s.earlier.And(s.latest).Facts()
	if s.severalTurns && s.earlier.ToolCalls && !s.latest.ToolCalls {
		facts |= evidence.FactToolsSeenUntilLastTurn
	}
	return facts
}
