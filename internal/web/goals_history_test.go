package web_test

import (
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/web"
)

const shopGoal = `
goal_id: parcels
title: Find parcels
statement: Customers learn where their parcel is.
decision: Which version answers them.
success_criteria: {measure: correct, direction: higher}
datasets: [orders]
axes: {cost: {limit: $0.01}}
contract: ship
`

func TestGoalShowsItsGateAndItsRoundsAsTheyWere(t *testing.T) {
	t.Parallel()
	files := shopFiles(90)
	files["data/goals/parcels.yaml"], files["data/contracts/ship.yaml"] = shopGoal, shopContract
	s := &site{tb: t, dir: testenv.WriteFiles(t, t.TempDir(), files)}
	printed := func(args ...string) string { return strings.Join(strings.Fields(s.assay(args...)), " ") }
	s.assay("eval")
	s.assay("round-open", "--keep", "zebra-old", "--keep", "zebra-new")
	holds(t, printed("goals"), "zebra-new has not been gated on ship")
	s.assay("gate", "ship", "--arm", "zebra-old")
	s.assay("gate", "ship", "--arm", "zebra-new")
	s.assay("round-retire", "--arm", "zebra-old", "--reason", "it is often wrong")
	s.assay("round-close", "--conclusion", "The new one wins", "--promote", "zebra-new")
	closed := printed("rounds", "--round", "r1")
	holds(t, closed, "zebra-new is recommended", "retired", "cost $0.01")

	s = serve(t, s.dir, web.Options{Actor: "ada"})
	b := newBrowser(s)
	b.open("/goals/parcels")
	holds(t, b.text(".gated.good"), "ACCEPT: zebra-new met 2 of 2 requirements of ship")
	holds(t, printed("goals"), strings.TrimSuffix(b.text(".gated.bad"), " See the decision"))
	holds(t, s.get("/"), "REJECT: zebra-old met 1 of 2")
	b.shoot("history-goal")
	b.leave(func() { b.click(".gated.bad a") })
	holds(t, b.text(".lead"), "REJECT: zebra-old")

	// The limit now shuts the winner out, and its answers have become worse.
	testenv.WriteFiles(t, s.dir, map[string]string{
		"data/goals/parcels.yaml": strings.Replace(shopGoal, "$0.01", "$0.003", 1),
		"new.jsonl":               strings.ReplaceAll(files["new.jsonl"], "fine", "wrong"),
	})
	s.assay("eval")
	if now := printed("rounds", "--round", "r1"); now != closed {
		t.Errorf("the closed round was\n%s\nand is now\n%s", closed, now)
	}
	holds(t, printed("leaderboard", "--round", "r1"), "zebra-new is the only arm to rank on correct with 88.9%")
	b.open("/goals/parcels")
	holds(t, b.text("main"), "past the limit of $0.003", "Out of date, was ACCEPT: zebra-new")
	b.follow("r1")
	holds(t, b.text(".candidates"), "88.9%", "recommended", "zebra-old", "retired")
	holds(t, b.text("main"), "cost $0.01")
	lacks(t, b.text("main"), "$0.003", "over limit", "out of date")
	b.shoot("history-round")
}
