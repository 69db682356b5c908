package runner

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/store"
)

// Reply is what a model said to a prompt about many cases.
type Reply struct {
	Text string `json:"text"`
	// Unfinished says why the text is no answer, such as that it was cut short, or is empty.
	Unfinished string `json:"unfinished,omitempty"`
}

// Replies puts each prompt to a model, under the cap and the redaction. A reply is paid for
// once, and kept until any case is forgotten. An empty one is an error.
func (r *Runner) Replies(ctx context.Context, name, system string, prompts []string) ([]Reply, error) {
	asked, redactor, err := r.Model(name)
	if err != nil {
		return nil, err
	}
	replies := make([]Reply, len(prompts))
	err = r.each(ctx, len(prompts), func(ctx context.Context, i int) (err error) {
		key := evidence.Hash("reply", []any{asked.ID(), asked.Identity(nil), redactor, system, prompts[i]})
		request := model.Request{System: system, Steps: []evidence.Step{{Kind: evidence.StepUser, Text: prompts[i]}}}
		replies[i], err = r.reply(ctx, asked, key, request)
		return err
	})
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	return replies, nil
}

func (r *Runner) reply(ctx context.Context, asked *model.Model, key evidence.ID, request model.Request) (reply Reply, _ error) {
	body, err := r.store.SuggestionReply(ctx, key)
	if err != nil {
		return reply, err
	}
	if body != nil {
		err = json.Unmarshal(body, &reply)
		return reply, err
	}
	said, err := asked.Chat(ctx, request)
	if err != nil {
		return reply, err
	}
	reply.Text = strings.ToValidUTF8(said.Text, "")
	switch {
	case said.Stop == model.Length:
		reply.Unfinished = "it was cut short at the model's output limit"
	case said.Stop == model.Refusal:
		reply.Unfinished = fmt.Sprintf("the model refused: %.200q", said.Text)
	case judge.Unfinished(said) != nil:
		return reply, fmt.Errorf("the reply of %s is empty", asked.Name())
	}
	if body, err = json.Marshal(reply, jsontext.AllowInvalidUTF8(true)); err != nil {
		return reply, err
	}
	return reply, r.store.Write(func(tx *store.Tx) error { return tx.PutSuggestionReply(key, evidence.ID{}, body) })
}
