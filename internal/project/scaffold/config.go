package scaffold

import (
	"cmp"
	_ "embed"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/text/celltype"
)

//go:embed example/from.yaml.tmpl
var configTemplate string

// config is what the template for a guessed project is filled from.
type config struct {
	ingest.Source
	Name     string
	Recorded bool
	// Starter is set if the project needs a check to start from.
	Starter bool
	// Reference is set if an answer can be checked for holding the reference.
	Reference bool
	// Accuracy names the criterion of a classification, if the file holds one.
	Accuracy       string
	Mapped, Labels []mappedField
	Scores         []score
	// Arms pairs each arm's name with its filter, which is empty for a lone arm.
	Arms           []pair
	Wide           []wideArm
	Sampling       evidence.Sampling
	SamplingUnsure bool
	Judges         []recordedJudge
	// Criteria pairs each criterion with its judge, if it has one.
	Criteria []pair
}

type pair struct{ Key, Value string }

type wideArm struct {
	Name, Labels, Where string
	Output              ingest.Column
	LabelledBy          evidence.Source
	Scores              []pair
}

type recordedJudge struct {
	Name, Probability string
	Column            ingest.Column
}

const accuracyCriterion = "accuracy"

func (l *layout) config(file string, options Options) (string, error) {
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	c := config{
		Source: l.source, Name: namer{}.unique(stem), Recorded: l.recorded(), Mapped: l.mapping(), Scores: l.scores,
		Arms: l.arms(stem), Sampling: options.Sampling,
	}
	c.Path, c.Metadata, c.Where = file, l.metadata(), l.where("")
	c.Starter = !l.recorded() || len(l.criteria)+len(l.scores)+len(l.unreadGrades()) == 0 && !l.classifies && !l.lacksOutputs
	if reference := l.fields["reference"]; reference != nil && reference.objects == 0 {
		// An answer holds a letter or a digit by chance, and a long reference never.
		const shortest = 3
		c.Reference = !l.recorded() || l.quotesReference && reference.holdsShortValues() && reference.length >= shortest*reference.filled
	}
	if l.classifies && l.contradictsAccuracy == nil {
		c.Accuracy = accuracyCriterion
	}
	if l.partlyLabelled() != nil {
		c.Sampling, c.SamplingUnsure = cmp.Or(options.Sampling, evidence.Handpicked), options.Sampling == ""
	}
	names, judgeNames := namer{}, map[*column]string{}
	for _, judge := range l.judges {
		recorded := recordedJudge{Name: names.unique(judge.title), Column: l.verdictColumn(judge)}
		if probability := l.probabilityOf(judge); probability != nil {
			recorded.Probability = probability.name
		}
		c.Judges, judgeNames[judge] = append(c.Judges, recorded), recorded.Name
	}
	for _, each := range l.criteria {
		c.Criteria = append(c.Criteria, pair{each.name, judgeNames[each.judge]})
		if each.labels != nil {
			c.Labels = append(c.Labels, mappedField{each.name, l.verdictColumn(each.labels)})
		}
	}
	armNames := namer{"baseline": true}
	for _, system := range l.wide {
		arm := wideArm{Name: armNames.unique(system.name), Output: l.valuesOf(system.output), Where: l.where(system.filter(l.rows))}
		if system.labels != nil {
			arm.Labels, arm.LabelledBy = system.labels.name, system.labelledBy()
		}
		arm.Scores = l.scoresOf(system)
		c.Wide = append(c.Wide, arm)
	}
	if len(c.Labels)+len(c.Wide) == 0 {
		c.Sampling = ""
	}
	return fill(configTemplate, c)
}

// fill fills a template of YAML, in which text quotes a value.
func fill(source string, data any) (string, error) {
	parsed, err := template.New("").Delims("<%", "%>").Funcs(template.FuncMap{"text": yamlText, "column": yamlColumn}).Parse(source)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = parsed.Execute(&out, data)
	return out.String(), err
}

// operatorWords cannot be a variable's name.
var operatorWords = strings.Fields("not and or in matches contains let if else nil true false")

func variableFor(column string) string {
	if identifier.MatchString(column) && !slices.Contains(operatorWords, column) {
		return column
	}
	return "$env[" + strconv.Quote(column) + "]"
}

// literal writes a value for an expression, which sees a CSV cell that spells
// a number or a truth value as one.
func literal(value evidence.Value, untyped bool) string {
	if untyped && !celltype.IsBracketed(value) {
		value = celltype.Typed(value, false)
	}
	if value.IsText() {
		return strconv.Quote(value.String())
	}
	return value.String()
}

var bareText = regexp.MustCompile(`^[\pL_.$]([\pL\pN_./$ -]*[\pL\pN_])?$`)

// yamlText writes text so that it reads back the same, inside {...} too.
func yamlText(text string) string {
	switch {
	case bareText.MatchString(text) && !slices.Contains([]string{"null", "true", "false"}, strings.ToLower(text)):
		return text
	case strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }):
		return strconv.Quote(text)
	default:
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
}

func yamlColumn(c ingest.Column) string {
	if c.Expr != "" {
		return "{expr: " + yamlText(c.Expr) + "}"
	}
	return yamlText(c.Name)
}
