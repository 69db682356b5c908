package cluster

import (
	"math"

	"gonum.org/v1/gonum/blas/gonum"
)

type vector []float32

func (v vector) dot(w vector) float32 { return gonum.Implementation{}.Sdot(len(v), v, 1, w, 1) }

// add adds w, times weight, to v.
func (v vector) add(weight float32, w vector) {
	gonum.Implementation{}.Saxpy(len(v), weight, w, 1, v, 1)
}

// normalise scales v to length 1, and reports false if it has no length to scale.
func (v vector) normalise() bool {
	square := v.dot(v)
	if square > 0 {
		gonum.Implementation{}.Sscal(len(v), 1/sqrt(square), v, 1)
	}
	return square > 0
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// few is the number of vectors from which half of what they share is taken.
const few = 20

// centre takes away what the vectors share, and leaves each of length 1, or of 0 if
// it was. It takes less from a few, since what those share may be their one theme.
func centre(vectors []vector) []vector {
	if len(vectors) == 0 {
		return nil
	}
	mean, n := make(vector, len(vectors[0])), float32(len(vectors))
	for _, v := range vectors {
		v.normalise()
		mean.add(n/(n*n+few*few), v)
	}
	for _, v := range vectors {
		if v.dot(v) > 0 {
			v.add(-1, mean)
			v.normalise()
		}
	}
	return vectors
}

// cosines compares each pair of vectors. The diagonal is left at zero.
func cosines(vectors []vector) []vector {
	all := square(len(vectors))
	for i, v := range vectors {
		for j, w := range vectors[:i] {
			all[i][j] = v.dot(w)
			all[j][i] = all[i][j]
		}
	}
	return all
}

func square(n int) []vector {
	rows := make([]vector, n)
	for i := range rows {
		rows[i] = make(vector, n)
	}
	return rows
}
