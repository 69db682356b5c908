package main

import (
	"slices"

	"github.com/assay-eval/assay/stats"
)

func agreementSuites() []suite {
	independentItems := suite{name: "Agreement (worst of four measures)", runs: 1000, regular: &cell{
		"3,000 cases, 1,000 labels, judge 0.75/0.7, rate 0.5", agreement(weak, 0.5, plan{3000, 1000, uniformly}),
	}}
	for _, c := range []struct {
		judge  judge
		rate   float64
		labels int
	}{{weak, 0.5, 30}, {good, 0.8, 100}, {strong, 0.95, 100}} {
		independentItems.add(agreement(c.judge, c.rate, plan{3000, c.labels, defaultQueue}),
			"%v, rate %g, %d labels, default queue", c.judge, c.rate, c.labels)
	}
	independentItems.add(agreement(good, 0.8, plan{100, 100, uniformly}), "%v, rate 0.8, all 100 labelled", good)
	independentItems.add(agreement(strong, 0.95, plan{300, 300, uniformly}), "%v, rate 0.95, all 300 labelled", strong)

	clustered := suite{name: "Agreement, clustered", runs: 1000}
	for _, c := range []clusteredRun{
		{layout{30, 10, 0.8, false}, good, 0.8, 1, true},
		{layout{100, 5, 0.8, true}, good, 0.5, 0.3, true},
		{layout{100, 3, 0.3, false}, weak, 0.8, 0.5, false},
	} {
		clustered.add(func(r *random) []claim { return agreementClaims(c.draw(r), c.judge, c.rate) }, "%v", c)
	}
	return []suite{independentItems, clustered}
}

func agreement(j judge, rate float64, pl plan) trial {
	p := j.on(rate)
	return func(r *random) []claim { return agreementClaims(p.draw(r, pl), j, rate) }
}

func agreementClaims(s stats.Sample, j judge, rate float64) []claim {
	judged := rate*j.sensitivity + (1-rate)*(1-j.specificity)
	observed := rate*j.sensitivity + (1-rate)*j.specificity
	byChance := rate*judged + (1-rate)*(1-judged)
	a := must(stats.MeasureAgreement(s))
	return slices.Concat(
		covers(a.Sensitivity, j.sensitivity), covers(a.Specificity, j.specificity),
		covers(a.Precision, rate*j.sensitivity/judged), covers(a.Kappa, (observed-byChance)/(1-byChance)))
}
