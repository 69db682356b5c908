package cluster

import (
	_ "embed"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
)

// meanings is a line of sorted English stems, and then a vector for each at two
// bits a value. generate_meanings.py distils it from all-MiniLM-L6-v2.
//
//go:embed meanings.bin
var meanings string

const (
	dimensions = 384
	// packedSize is the bytes of one vector in meanings.
	packedSize = dimensions / 4
	// rarityPower softens the inverse document frequency, since a theme's words are common ones.
	rarityPower = 0.6
)

var meaningTable = sync.OnceValues(func() (stems []string, packed string) {
	line, packed, _ := strings.Cut(meanings, "\n")
	return strings.Fields(line), packed
})

// packedMeaning returns an English stem's vector, or "" if the table lacks it.
func packedMeaning(stem string) string {
	stems, packed := meaningTable()
	if at, found := slices.BinarySearch(stems, stem); found {
		return packed[at*packedSize:][:packedSize]
	}
	return ""
}

// packedNoise makes up a vector for a term of unknown meaning. It is all but at
// right angles to any other, so the term is like itself and nothing else.
func packedNoise(term string) string {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(term)) // a hash never fails
	random, packed := rand.New(rand.NewPCG(hash.Sum64(), 0)), make([]byte, packedSize)
	for i := range packed {
		packed[i] = byte(random.Uint32())
	}
	return string(packed)
}

// addPacked adds a packed vector, times weight, to v.
func (v vector) addPacked(weight float32, packed string) {
	levels := [4]float32{-1.5 * weight, -0.5 * weight, 0.5 * weight, 1.5 * weight}
	for i := range len(packed) {
		bits, four := packed[i], v[4*i:][:4]
		four[0] += levels[bits&3]
		four[1] += levels[bits>>2&3]
		four[2] += levels[bits>>4&3]
		four[3] += levels[bits>>6]
	}
}

// vectors returns the sum of each distinct text's terms, weighted by their rarity.
func (c *corpus) vectors() []vector {
	weights, packed := make([]float32, len(c.vocabulary)), make([]string, len(c.vocabulary))
	for i, term := range c.vocabulary {
		weights[i] = float32(math.Pow(math.Log1p(float64(len(c.terms))/float64(term.texts)), rarityPower))
		packed[i] = packedMeaning(term.root)
		if packed[i] == "" && term.texts > 1 {
			packed[i] = packedNoise(term.root)
		}
	}
	vectors := make([]vector, len(c.terms))
	for i, terms := range c.terms {
		vectors[i] = make(vector, dimensions)
		for _, term := range terms {
			vectors[i].addPacked(weights[term], packed[term])
		}
	}
	return centre(vectors)
}
