package prose

import (
	"fmt"
	"math"
	"strconv"
)

// Money writes dollars to the cent, or to two significant digits below ten cents.
func Money(usd float64) string {
	switch size := math.Abs(usd); {
	case size == 0:
		return "$0"
	case size >= 1000:
		return "$" + Count(int64(math.Round(usd)))
	case size < 0.1:
		return "$" + strconv.FormatFloat(usd, 'f', 1-int(math.Floor(math.Log10(size))), 64)
	}
	return fmt.Sprintf("$%.2f", usd)
}
