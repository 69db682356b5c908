package model

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/call"
)

// embedBatch is the number of texts in a request. It is within the limits of
// hosted services and of the strictest common local server.
const embedBatch = 32

type embedRequest struct {
	Model      string         `json:"model"`
	Input      []string       `json:"input"`
	Dimensions evidence.Value `json:"dimensions,omitzero"`
}

type embedReply struct {
	Data  []embedding  `json:"data"`
	Usage *openAIUsage `json:"usage"`
}

type embedding struct {
	Index  int       `json:"index"`
	Vector []float32 `json:"embedding"`
}

// ErrNotEmbedded means that the provider turned a text down for its length or content,
// and would do so again.
var ErrNotEmbedded = errors.New("the model would not embed the text")

// CheckEmbeds reports a provider that has no embeddings.
func (m *Model) CheckEmbeds() error {
	if m.spec.Provider == ProviderAnthropic {
		return errors.New("provider anthropic has no embeddings; name a model of provider openai")
	}
	return nil
}

// ForecastEmbed estimates what [Model.Embed] would consume, without a call or a key.
func (m *Model) ForecastEmbed(texts []string) (usage evidence.Usage) {
	for batch := range slices.Chunk(texts, embedBatch) {
		usage = usage.Plus(m.tariff().usage(tokenCounts{reported: true, input: estimateTexts(batch)}))
	}
	return usage
}

// Embed returns a vector for each text, in order. Of the record's params, only
// dimensions is sent.
func (m *Model) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	if err := m.CheckEmbeds(); err != nil {
		return nil, call.Failed(m.label, err, true)
	}
	if err := m.Ready(); err != nil {
		return nil, err
	}
	texts, err := m.calls.Redact(ctx, texts)
	if err != nil {
		return nil, err
	}
	vectors := make([][]float32, 0, len(texts))
	for batch := range slices.Chunk(texts, embedBatch) {
		more, err := m.embed(ctx, batch)
		if err != nil {
			return nil, err
		}
		vectors = append(vectors, more...)
	}
	return vectors, nil
}

func estimateTexts(texts []string) (tokens int64) {
	for _, text := range texts {
		tokens += int64(len(text))/bytesPerToken + 1
	}
	return tokens
}

func (m *Model) embed(ctx context.Context, texts []string) (vectors [][]float32, err error) {
	conn, _ := m.connection() // Ready has reported its error
	outbound := conn.embed
	outbound.Tokens = estimateTexts(texts)
	outbound.Reserve = m.tariff().most(outbound.Tokens, 0)
	body := embedRequest{conn.model, texts, m.spec.Params["dimensions"]}
	rejected, err := m.post(ctx, m.calls.Do, outbound, body, func(data []byte) (_ evidence.Usage, err error) {
		var counts tokenCounts
		vectors, counts, err = decodeEmbeddings(data, len(texts))
		return m.tariff().usage(counts), err
	})
	if rejected != nil && (rejected.refusesContent() || rejected.mentions("maximum input length")) {
		return nil, fmt.Errorf("%w (%w)", ErrNotEmbedded, rejected)
	}
	if rejected != nil {
		return nil, m.explain(rejected, nil)
	}
	return vectors, err
}

func decodeEmbeddings(body []byte, n int) ([][]float32, tokenCounts, error) {
	var wire embedReply
	if err := json.Unmarshal(body, &wire, lenient); err != nil {
		return nil, tokenCounts{}, err
	}
	if len(wire.Data) != n {
		return nil, wire.Usage.counts(), fmt.Errorf("it has %d embeddings for %d texts", len(wire.Data), n)
	}
	// Servers that leave out the index keep the order.
	slices.SortStableFunc(wire.Data, func(a, b embedding) int { return a.Index - b.Index })
	vectors := make([][]float32, n)
	for i, e := range wire.Data {
		if len(e.Vector) == 0 || len(e.Vector) != len(wire.Data[0].Vector) {
			return nil, wire.Usage.counts(), errors.New("its embeddings are empty or differ in length")
		}
		vectors[i] = e.Vector
	}
	return vectors, wire.Usage.counts(), nil
}
