package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

const (
	defaultEmbedder   = "embeddings"
	defaultSimilarity = 0.75
)

// Similar compares the output with a text by their embeddings. Written as text or a
// list, it is what to compare with.
type Similar struct{ SimilarKeys }

// SimilarKeys is the long form of [Similar].
type SimilarKeys struct {
	To    Texts    `json:"to,omitzero" jsonschema:"The text to compare with, or a list of which any will do. The default is the reference."`
	Min   *float64 `json:"min,omitzero" jsonschema:"The least cosine similarity that passes, up to 1. The default is 0.75."`
	Model string   `json:"model,omitempty" jsonschema:"The name of an embedding model. The default is the one named embeddings."`
}

// Alternatives returns a zero value of each shape that Similar accepts.
func (Similar) Alternatives() []any { return []any{Texts{}, SimilarKeys{}} }

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (s *Similar) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() == '{' {
		return json.UnmarshalDecode(dec, &s.SimilarKeys)
	}
	return json.UnmarshalDecode(dec, &s.To)
}

// orReference returns the texts, or the template of the reference if none are given.
func (t Texts) orReference() evidence.Value { return cmp.Or(t.Value, evidence.Text("{{reference}}")) }

func (s *Similar) least() float64 {
	if s.Min == nil {
		return defaultSimilarity
	}
	return *s.Min
}

func (s *Similar) validate() error {
	if least := s.least(); least <= -1 || least > 1 {
		return yamlfile.At(errors.New("a similarity runs from -1 to 1: give a number above -1 and at most 1, such as 0.8"), "min")
	}
	if to := s.To.String(); !s.To.IsText() && (to == "true" || to == "false" || strings.HasPrefix(to, "0.")) {
		return fmt.Errorf("%s would be the text to compare with: write {min: 0.8} to compare with the reference, or put the text in quotes", to)
	}
	_, err := newNeedle(s.To.orReference())
	return err
}

func (s *Similar) build(_ context.Context, b *builder) (*Adapter, error) {
	source, least := s.To.orReference(), s.least()
	want, err := newNeedle(source)
	if err != nil {
		return nil, err
	}
	measure, err := b.similarity(cmp.Or(s.Model, defaultEmbedder))
	if err != nil {
		return nil, yamlfile.At(err, "model")
	}
	a := composite("similar", SimilarKeys{To: Texts{source}, Min: &least}, measure)
	a.Name, a.needs = fmt.Sprintf("similar %s, at least %v", show(source), least), reading(evidence.FieldOutput, want)
	a.ownText = evidence.Hash("own similarity", SimilarKeys{To: Texts{source}, Min: &least})
	a.decide = func(ctx context.Context, _ evidence.Criterion, view evidence.View) (evidence.Verdict, error) {
		choices, err := want.choices(view)
		if err != nil {
			return unknown("%v", err), nil
		}
		if strings.TrimSpace(view.Output) == "" {
			return fail("the output is empty"), nil
		}
		measured, err := measure.Judge(ctx, similarityCriterion, comparing(view.Output, choices))
		if err != nil || measured.Outcome != evidence.Pass {
			return measured, err
		}
		similarity, err := strconv.ParseFloat(measured.Reason, 64)
		if err != nil {
			return evidence.Verdict{}, fmt.Errorf("the stored similarity cannot be read: %w", err)
		}
		if similarity < least {
			return fail("the similarity to %s is %v, and should be at least %v", showChoices(choices), similarity, least), nil
		}
		return evidence.Verdict{Outcome: evidence.Pass, Reason: fmt.Sprintf("the similarity to %s is %v", showChoices(choices), similarity)}, nil
	}
	a.forecast = func(ctx context.Context, _ evidence.Criterion, view evidence.View) evidence.Usage {
		choices, err := want.choices(view)
		if err != nil || strings.TrimSpace(view.Output) == "" {
			return evidence.Usage{}
		}
		return measure.Forecast(ctx, similarityCriterion, comparing(view.Output, choices))
	}
	return a, nil
}

// similarityCriterion is what every similarity is kept under, so that neither a
// criterion's name nor its threshold causes a call.
var similarityCriterion = evidence.Criterion{Name: "similarity"}

// comparing returns the view that holds just the texts to embed.
func comparing(output string, choices []evidence.Value) evidence.View {
	texts := make([]string, len(choices))
	for i, choice := range choices {
		texts[i] = comparedForm(choice.String())
	}
	reference, _ := evidence.ValueOf(texts) // text always has a JSON form
	return evidence.View{Output: comparedForm(output), Reference: reference}
}

func comparedForm(text string) string { return normal(strings.TrimSpace(text), false) }

// textsToEmbed lists the output of a view from [comparing], and then what it is compared with.
func textsToEmbed(view evidence.View) []string {
	texts := []string{view.Output}
	for _, choice := range members(view.Reference) {
		texts = append(texts, choice.String())
	}
	return texts
}

// similarity returns a cached judge that measures the output against the nearest
// reference. Its verdict is a PASS whose reason is the number, or else UNKNOWN.
func (b *builder) similarity(name string) (*Adapter, error) {
	if b.env.Models == nil {
		return nil, errors.New("there is no embedding model: define one under models")
	}
	embedder, err := b.env.Models.Get(name)
	if err == nil {
		err = embedder.CheckEmbeds()
	}
	if err != nil {
		return nil, fmt.Errorf("%w, as in %s: {provider: openai, model: text-embedding-3-small}", err, name)
	}
	id := identify("similarity", sentSettings{Model: embedder.ID(), Redactor: b.redactor()})
	if b.expected != nil {
		b.expected.used[id] = &Adapter{ID: id, Versioned: true, ready: embedder.Ready}
	}
	return &Adapter{
		Name: name, ID: id, cacheID: id, Versioned: true, cached: true, ready: embedder.Ready,
		needs: evidence.Fields{Reads: evidence.FieldOutput | evidence.FieldReference},
		decide: func(ctx context.Context, _ evidence.Criterion, view evidence.View) (evidence.Verdict, error) {
			vectors, err := embedder.Embed(ctx, textsToEmbed(view))
			if errors.Is(err, model.ErrNotEmbedded) {
				return unknown("%v", err), nil
			}
			if err != nil {
				return evidence.Verdict{}, err
			}
			return nearest(vectors[0], vectors[1:]), nil
		},
		forecast: func(_ context.Context, _ evidence.Criterion, view evidence.View) evidence.Usage {
			return embedder.ForecastEmbed(textsToEmbed(view))
		},
	}, nil
}

// nearest rounds to six decimals, as providers' vectors for one text differ beyond that.
func nearest(output []float32, others [][]float32) evidence.Verdict {
	best := -1.0
	for _, other := range others {
		best = max(best, cosine(output, other))
	}
	if math.IsNaN(best) {
		return unknown("the model gave a text an embedding that cannot be compared")
	}
	return evidence.Verdict{Outcome: evidence.Pass, Reason: strconv.FormatFloat(best, 'f', 6, 64)}
}

// cosine is NaN if a vector is all zeros, or if their lengths differ.
func cosine(a, b []float32) float64 {
	if len(a) != len(b) {
		return math.NaN()
	}
	var ab, aa, bb float64
	for i := range a {
		x, y := float64(a[i]), float64(b[i])
		ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
	}
	return ab / math.Sqrt(aa*bb)
}
