package main

// A step is a command line, run in order in one project for each size.
type step struct {
	line string
	kind stepKind
	// arms is the number of whole arms that it reads, if that is more than one.
	arms int
	// then prepares for the steps that follow, and is not timed.
	then func(dir string) error
}

type stepKind int

const (
	// reads can be repeated, and left out.
	reads stepKind = iota
	// writes runs once.
	writes
	// needed runs once, even when it was not asked for.
	needed
)

var steps = []step{
	{line: openRound, kind: needed},
	{line: "assay validate", arms: 2},
	{line: "assay run --arm v1", kind: needed},
	{line: "assay judge --arm v1", kind: needed},
	{line: "assay eval --arm v2", kind: needed},
	{line: "assay eval --arm v1"},
	{line: "assay eval --arm v1 --dry-run"},
	{line: "assay report --arm v1"},
	{line: "assay report --arm v1 --by day"},
	{line: "assay runs"},
	{line: "assay show v1"},
	{line: "assay show v1 q7"},
	{line: "assay export --arm v1"},
	{line: "assay export --arm v1 --format parquet --out v1.parquet", kind: writes},
	{line: "assay splits"},
	{line: "assay splits log"},
	{line: "assay labels draw --arm v1 -n 20 --out sheet.csv", kind: needed, then: fillSheet},
	{line: "assay labels read sheet.csv --labeller bench --source rule", kind: writes},
	{line: "assay labels agreement"},
	{line: "assay labels needed --arm v1"},
	{line: "assay judges status", arms: 2},
	{line: "assay judges compare rough careful --arm v1"},
	{line: "assay judges tune rough careful --arm v1"},
	{line: "assay -C lenient eval", kind: needed},
	{line: "assay -C lenient judges improve --model writer", kind: writes},
	{line: "assay compare v1 v2", arms: 2},
	{line: "assay pair-test v1 v2 --measure correct", arms: 2},
	{line: "assay leaderboard v1 v2", arms: 2},
	{line: "assay family-test v1 v2", arms: 2},
	{line: "assay rank-stability v1 v2", arms: 2},
	{line: "assay inspect v1 v2", arms: 2},
	{line: "assay review next v1"},
	{line: "assay review add v1 q7 fail --step 2 --note It+is+wrong", kind: needed},
	{line: "assay review add v1 q3 fail --step 2 --note It+is+wrong+too", kind: needed},
	{line: "assay review list v1"},
	{line: "assay failures code wrong q7 q3", kind: needed},
	{line: "assay failures define wrong-answer --code wrong --title Wrong --definition The+answer+is+wrong", kind: needed},
	{line: "assay failures memo wrong Often+when+it+is+long", kind: writes},
	{line: "assay failures split wrong odd q7", kind: needed},
	{line: "assay failures merge odd wrong", kind: needed},
	{line: "assay failures confirm wrong-answer", kind: needed},
	{line: "assay failures cause wrong-answer --claim It+reads+too+little --evidence Reading+more+ends+it", kind: writes},
	{line: "assay failures codes"},
	{line: "assay failures history"},
	{line: "assay failures compare --code wrong"},
	{line: "assay failures gaps"},
	{line: "assay failures", arms: 2},
	{line: "assay failures incidents", arms: 2},
	{line: "assay failures suggest", arms: 2},
	{line: "assay goals", arms: 2},
	{line: "assay rounds --goal answers", arms: 2},
	{line: "assay contract init draft", kind: writes},
	{line: "assay contract freeze release", kind: needed},
	{line: "assay contract diff release"},
	{line: "assay keygen signer", kind: needed},
	{line: "assay gate release --arm v1"},
	{line: "assay gate release --arm v1 --out report.json --bundle --sign signer.key", kind: needed},
	{line: "assay verify report.json --key signer.pub"},
	{line: "assay catalog --out site", kind: writes, arms: 2},
	{line: "library report v1"},
	{line: servePages, arms: 2},
	{line: "assay run-promote v1 --reason It+is+in+production", kind: writes},
	{line: "assay round-retire --goal answers --round r1 --arm v2 --reason It+is+no+better", kind: writes},
	{line: "assay round-close --goal answers --round r1 --conclusion The+first+one+stays", kind: writes, arms: 2},
	{line: "assay label-sets add teacher --from-run v2", kind: needed},
	{line: "assay label-sets promote teacher --tier silver --reason It+is+good+enough", kind: writes},
	{line: "assay label-sets"},
	{line: "assay captures add logs v2.jsonl", kind: writes},
	{line: "assay labels save", kind: writes},
	{line: "assay check", arms: 2},
	{line: "library evaluate inline", kind: writes},
	{line: "assay eval --arm live --sample 100", kind: needed},
	{line: "assay deploy-sheet --config live"},
	{line: "assay replay live", kind: writes},
	{line: "assay failures criterion wrong-answer --judge exact", kind: needed},
	{line: "assay judge --arm v1 --arm v2", kind: needed, arms: 2},
	{line: "assay failures show wrong-answer", arms: 2},
	{line: "assay failures why wrong-answer"},
	{line: "assay failures regress wrong-answer --arm live", kind: writes},
	{line: "assay findings write often --mode wrong-answer --arm v1 --claim It+is+often+wrong", kind: needed},
	{line: "assay findings freeze often", kind: writes},
	{line: "assay findings show often"},
	{line: "assay findings"},
	{line: "assay failures accept {suggestion} --as apology", kind: writes, arms: 2},
	{line: "assay tokens create reader", kind: needed},
	{line: "assay tokens list"},
	{line: "assay tokens revoke reader", kind: writes},
	{line: "assay forget q9 --reason They+asked", kind: writes},
	{line: "assay import cases.jsonl --arm imported", kind: writes},
	{line: "assay -C fresh init --from cases.jsonl --sampling random", kind: writes},
	{line: "assay demo", kind: writes},
	{line: "assay schema"},
}

// servePages is the step at which the pages are timed.
const servePages = "assay ui"
