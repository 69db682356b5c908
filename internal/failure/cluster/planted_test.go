package cluster

import (
	"os"
	"strings"
	"testing"
)

// planted reads notes and the theme of each. Every odd note has a theme of its own.
func planted(t testing.TB, name string) (notes []string, themes []int) {
	content, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	for theme, section := range strings.Split(string(content), "\n# ")[1:] {
		lines := strings.Split(strings.TrimSpace(section), "\n")
		for _, note := range lines[1:] {
			if lines[0] == "odd" {
				theme = -1 - len(notes)
			}
			notes, themes = append(notes, note), append(themes, theme)
		}
	}
	return notes, themes
}

// adjustedRand scores groups against themes: 1 for the same, 0 for chance. A
// note that was left out counts as a group of its own.
func adjustedRand(themes []int, groups []Group) float64 {
	found := make([]int, len(themes))
	for i := range found {
		found[i] = -1 - i
	}
	for g, group := range groups {
		for _, i := range group.Members {
			found[i] = g
		}
	}
	inTheme, inGroup, inBoth := map[int]float64{}, map[int]float64{}, map[[2]int]float64{}
	var themePairs, groupPairs, bothPairs float64
	for i, theme := range themes {
		cell := [2]int{theme, found[i]}
		themePairs, groupPairs, bothPairs = themePairs+inTheme[theme], groupPairs+inGroup[found[i]], bothPairs+inBoth[cell]
		inTheme[theme]++
		inGroup[found[i]]++
		inBoth[cell]++
	}
	chance := themePairs * groupPairs / float64(len(themes)*(len(themes)-1)/2)
	return (bothPairs - chance) / ((themePairs+groupPairs)/2 - chance)
}

// The scores are in the manual. These floors keep them from falling unnoticed.
// Choose settings on the tuning notes only.
func TestPlantedThemes(t *testing.T) {
	for name, floor := range map[string]float64{
		"held_out_jotted.txt": 0.63, "held_out_paraphrased.txt": 0.55,
		"tuning_shop.txt": 0.65, "tuning_coding.txt": 0.34, "tuning_clinic.txt": 0.41, "tuning_judge.txt": 0.85,
	} {
		notes, themes := planted(t, name)
		score := adjustedRand(themes, Texts(notes))
		if t.Logf("%s: %d notes, adjusted Rand index %.2f", name, len(notes), score); score < floor {
			t.Errorf("%s is below %.2f", name, floor)
		}
	}
}
