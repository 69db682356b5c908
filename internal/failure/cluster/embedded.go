package cluster

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"
)

// landmarks bounds the texts by which embeddings are described.
const landmarks = 256

// neighbours is the number of landmarks that describe each.
const neighbours = 12

// nearestLandmarks turns embeddings into terms, numbered from first: the few
// landmark texts that each is nearest to. Cosines differ in scale from one model
// to the next, and who is near whom does not.
func nearestLandmarks(embeddings [][]float32, first int32) [][]int32 {
	points := centre(embeddings)
	marks := rand.New(rand.NewPCG(3, 4)).Perm(len(points))[:min(landmarks, len(points))]
	terms, cosines := make([][]int32, len(points)), make([]float32, len(marks))
	for i, point := range points {
		for at, mark := range marks {
			cosines[at] = blas32.Dot(point, points[mark])
		}
		for range min(neighbours, 2+len(marks)/8) {
			if best := slices.Max(cosines); best > 0 {
				at := slices.Index(cosines, best)
				terms[i], cosines[at] = append(terms[i], first+int32(at)), 0
			}
		}
	}
	return terms
}

// centre takes away what all the embeddings share, and scales each to length 1.
func centre(embeddings [][]float32) []blas32.Vector {
	if len(embeddings) == 0 {
		return nil
	}
	n := len(embeddings[0])
	mean := blas32.Vector{N: n, Inc: 1, Data: make([]float32, n)}
	points := make([]blas32.Vector, len(embeddings))
	for i, embedding := range embeddings {
		points[i] = blas32.Vector{N: n, Inc: 1, Data: slices.Clone(embedding)}
		blas32.Axpy(1/float32(len(points)), points[i], mean)
	}
	for _, point := range points {
		blas32.Axpy(-1, mean, point)
		if length := blas32.Nrm2(point); length > 0 {
			blas32.Scal(1/length, point)
		}
	}
	return points
}
