package stats

// PassK estimates pass^k, the chance that k runs of a case all pass, from the
// outcomes of each case's repeats. Cases with fewer than k decided repeats are
// left out; N counts the others.
func PassK(cases []Counts, k int) Estimate {
	clusters := make([]Cluster, len(cases))
	var all Counts
	for i, c := range cases {
		clusters[i] = passKCluster(cases[i:i+1], k)
		all = all.Plus(c)
	}
	return passKEstimate(clusters, all)
}

// GroupedPassK is [PassK] for cases that come in groups, each a cluster.
func GroupedPassK(groups [][]Counts, k int) Estimate {
	clusters := make([]Cluster, len(groups))
	var all Counts
	for i, cases := range groups {
		clusters[i] = passKCluster(cases, k)
		for _, c := range cases {
			all = all.Plus(c)
		}
	}
	return passKEstimate(clusters, all)
}

func passKEstimate(clusters []Cluster, all Counts) Estimate {
	e := MeanScore(clusters).withUnknown(all)
	e.Method = MethodPassK
	return e
}

// passKCluster sums, over cases, the share of sets of k repeats that all pass.
// Unlike the k-th power of the pass share, that is unbiased.
func passKCluster(cases []Counts, k int) Cluster {
	var total sum
	size := 0
	for _, c := range cases {
		if k < 1 || !c.valid() {
			return Cluster{Size: -1}
		}
		if c.Decided() < k {
			continue
		}
		share := 1.0
		for i := range k {
			share *= ratio(max(c.Pass-i, 0), c.Decided()-i)
		}
		total.add(share)
		size++
	}
	return Cluster{Total: total.value(), Size: size}
}
