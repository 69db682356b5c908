package cluster

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// sets returns the groups as sorted texts, in a fixed order.
func sets(texts []string, groups []Group) (all []string) {
	for _, group := range groups {
		var members []string
		for _, i := range group.Members {
			members = append(members, texts[i])
		}
		slices.Sort(members)
		all = append(all, strings.Join(members, " | "))
	}
	slices.Sort(all)
	return all
}

func TestFewNotes(t *testing.T) {
	for name, c := range map[string]struct{ texts, want []string }{
		"none":            {},
		"one":             {texts: []string{"no ledger"}},
		"no words":        {texts: []string{"", "the", "42", "…"}},
		"nothing shared":  {texts: []string{"wrong city", "rude tone", "slow lookup"}},
		"numbers ignored": {[]string{"Step 3: paid 20 twice", "step 5: paid 75 twice", "rude tone"}, []string{"Step 3: paid 20 twice | step 5: paid 75 twice"}},
		"two themes and an odd note": {
			[]string{"ledger is missing", "the ledger was not captured", "missing ledger file", "tool result truncated", "truncated tool output", "audio only"},
			[]string{"ledger is missing | missing ledger file | the ledger was not captured", "tool result truncated | truncated tool output"},
		},
		"one theme": {
			[]string{"transfer without confirmation", "no confirmation before the transfer", "transfer was never confirmed"},
			[]string{"no confirmation before the transfer | transfer was never confirmed | transfer without confirmation"},
		},
		"no spaces": {
			[]string{"没有确认就转账", "转账前没有确认", "余额计算错误", "余额计算不对"},
			[]string{"余额计算不对 | 余额计算错误", "没有确认就转账 | 转账前没有确认"},
		},
	} {
		if diff := cmp.Diff(c.want, sets(c.texts, Texts(c.texts))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestOrderDoesNotMatter(t *testing.T) {
	notes, _ := planted(t, "tuning_shop.txt")
	want := sets(notes, Texts(notes))
	slices.Reverse(notes)
	if diff := cmp.Diff(want, sets(notes, Texts(notes))); diff != "" {
		t.Error(diff)
	}
}

func TestEmbeddingsJoinNotesThatShareNoWord(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	var texts []string
	var embeddings [][]float32
	var themes []int
	for i := range 120 {
		embedding := make([]float32, 32)
		for d := range embedding {
			embedding[d] = 3 + float32(random.NormFloat64())/6
		}
		embedding[i%6]++
		texts, embeddings, themes = append(texts, word(i)), append(embeddings, embedding), append(themes, i%6)
	}
	if score := adjustedRand(themes, Embedded(texts, embeddings)); score < 0.9 {
		t.Errorf("adjusted Rand index %.2f", score)
	}
}

// word makes up a different word for each number.
func word(n int) string {
	return strings.Map(func(digit rune) rune { return rune("bcdfgkmpvz"[digit-'0']) }, fmt.Sprintf("%05d", n))
}

// manyNotes draws about half of each note's words from its theme's, and the rest from a long tail.
func manyNotes(n, themeCount int) (notes []string, themes []int) {
	random := rand.New(rand.NewPCG(7, 8))
	for range n {
		theme := random.IntN(themeCount)
		words := make([]string, 8+random.IntN(12))
		for i := range words {
			if words[i] = word(1000 + int(math.Pow(9000, random.Float64()))); random.IntN(2) == 0 {
				words[i] = word(theme*30 + random.IntN(30))
			}
		}
		notes, themes = append(notes, strings.Join(words, " ")), append(themes, theme)
	}
	return notes, themes
}

func TestNumberOfGroupsFollowsTheNotes(t *testing.T) {
	for _, c := range []struct{ notes, themes int }{{90, 3}, {300, 2}, {300, 15}, {3000, 4}, {3000, 25}} {
		notes, themes := manyNotes(c.notes, c.themes)
		groups := Texts(notes)
		if score := adjustedRand(themes, groups); score < 0.9 {
			t.Errorf("%d notes on %d themes: %d groups, adjusted Rand index %.2f", c.notes, c.themes, len(groups), score)
		}
	}
}

func BenchmarkTexts20000(b *testing.B) {
	notes, _ := manyNotes(20_000, 25)
	for b.Loop() {
		Texts(notes)
	}
}
