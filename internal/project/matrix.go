package project

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

const maxMatrixArms = 1000

// expandArms fills p.Arms, with an arm for each combination of a matrix.
func (p *Project) expandArms(declared Named[armKeys]) error {
	var faults []error
	taken := map[string]bool{}
	for _, entry := range declared {
		taken[entry.Name] = len(entry.Spec.Matrix) == 0
	}
	origins := map[entryKey]origin{}
	for _, entry := range declared {
		if len(entry.Spec.Matrix) == 0 {
			p.Arms = append(p.Arms, Entry[Arm]{entry.Name, entry.Spec.Arm})
			continue
		}
		from := p.originOf(entryKey{"arms", entry.Name})
		combinations, err := combine(entry.Spec.Matrix)
		faults = append(faults, from.doc.Locate(yamlfile.At(err, from.pathTo([]string{"matrix"})...)))
		for _, chosen := range combinations {
			name := entry.Name + nameSuffix(entry.Spec.Matrix, chosen)
			arm, err := entry.Spec.variant(chosen)
			if err == nil && taken[name] {
				err = yamlfile.At(fmt.Errorf("two arms would be named %q: rename one, or give the values different names", name), "matrix")
			}
			if err != nil {
				faults = append(faults, from.doc.Locate(yamlfile.At(err, from.path...)))
				continue
			}
			taken[name] = true
			origins[entryKey{"arms", name}] = origin{from.doc, from.path, chosen}
			p.Arms = append(p.Arms, Entry[Arm]{name, arm})
		}
	}
	maps.Copy(p.origins, origins)
	return errors.Join(faults...)
}

// combine lists each way to choose a position for every key. The last key varies fastest.
func combine(matrix Named[[]jsontext.Value]) ([]Named[int], error) {
	combinations := []Named[int]{nil}
	for _, axis := range matrix {
		if len(axis.Spec) == 0 {
			return nil, yamlfile.At(errors.New("list at least one value"), axis.Name)
		}
		if len(combinations)*len(axis.Spec) > maxMatrixArms {
			return nil, fmt.Errorf("this makes more than the limit of %d arms", maxMatrixArms)
		}
		var longer []Named[int]
		for _, chosen := range combinations {
			for i := range axis.Spec {
				longer = append(longer, append(slices.Clip(chosen), Entry[int]{axis.Name, i}))
			}
		}
		combinations = longer
	}
	return combinations, nil
}

// variant returns a copy of the arm with the chosen values laid over it.
func (a armKeys) variant(chosen Named[int]) (arm Arm, err error) {
	base, err := json.Marshal(a.Arm)
	if err == nil {
		err = json.Unmarshal(base, &arm)
	}
	if err != nil {
		return Arm{}, err
	}
	for i, axis := range a.Matrix {
		keys := strings.Split(axis.Name, ".")
		overlay, err := overlayOn(arm, keys, axis.Spec[chosen[i].Spec])
		if err != nil {
			return Arm{}, err
		}
		if faults := yamlfile.Faults(yamlfile.DecodeJSON(overlay, &arm)); len(faults) > 0 {
			fault := faults[0]
			if len(fault.Path) < len(keys) {
				return Arm{}, yamlfile.At(fault.Err, "matrix", axis.Name)
			}
			return Arm{}, yamlfile.At(fault.Err, origin{chosen: chosen}.pathTo(fault.Path)...)
		}
	}
	return arm, nil
}

// overlayOn returns an arm's keys that set one value within it. The value's siblings
// are repeated, since decoding replaces free-form data such as options as a whole.
func overlayOn(arm Arm, keys []string, value jsontext.Value) (jsontext.Value, error) {
	within, err := json.Marshal(arm)
	if err != nil {
		return nil, err
	}
	levels := make([]map[string]jsontext.Value, len(keys))
	for i, key := range keys {
		if json.Unmarshal(within, &levels[i]) != nil || levels[i] == nil {
			levels[i] = map[string]jsontext.Value{}
		}
		within = levels[i][key]
	}
	clear(levels[0])
	for i, key := range slices.Backward(keys) {
		levels[i][key] = value
		if value, err = json.Marshal(levels[i], json.Deterministic(true)); err != nil {
			return nil, err
		}
	}
	return value, nil
}

func nameSuffix(matrix Named[[]jsontext.Value], chosen Named[int]) string {
	var suffix strings.Builder
	for i, axis := range matrix {
		suffix.WriteString("-" + valueName(axis, chosen[i].Spec))
	}
	return suffix.String()
}

const longestWord = 40

var (
	oneWord   = regexp.MustCompile(`^[\pL\pN_.:/@+-]+$`)
	notInName = regexp.MustCompile(`[:/@+]+`)
)

// valueName names a value by itself, and a file by its stem. If any value of
// the key is longer than a word, all are named by the key and their position.
func valueName(axis Entry[[]jsontext.Value], position int) string {
	key := axis.Name[strings.LastIndex(axis.Name, ".")+1:]
	words := make([]string, len(axis.Spec))
	for i, value := range axis.Spec {
		words[i] = strings.Trim(string(value), `"`)
		if key == "path" || strings.HasSuffix(key, "_file") {
			words[i] = disk.Stem(words[i])
		}
		if utf8.RuneCountInString(words[i]) > longestWord || !oneWord.MatchString(words[i]) {
			return key + strconv.Itoa(position+1)
		}
	}
	return notInName.ReplaceAllString(words[position], "-")
}
