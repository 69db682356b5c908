package gate

import "math/big"

// rateOfItems is the pass rate of some units in which each item counts once, with its
// repeats averaged. The units are sorted by case.
func rateOfItems(units []Unit) exact {
	// Cases of one size share a denominator, so few fractions are added.
	type counts struct{ passes, notFails int64 }
	bySize := map[int64]counts{}
	items := map[int32]bool{}
	var total int64
	for own := range byCase(units, nil) {
		clear(items)
		var c counts
		for _, u := range own {
			items[u.Item] = true
			c.passes += Boolean(u.State == Pass).amount
			c.notFails += Boolean(u.State != Fail).amount
		}
		weight, sum := int64(len(items)), bySize[int64(len(own))]
		bySize[int64(len(own))] = counts{sum.passes + weight*c.passes, sum.notFails + weight*c.notFails}
		total += weight
	}
	rate := exactly(0, 1)
	for size, c := range bySize {
		rate.low.Add(rate.low, big.NewRat(c.passes*wholeRate, size*total))
		rate.high.Add(rate.high, big.NewRat(c.notFails*wholeRate, size*total))
	}
	return rate
}
