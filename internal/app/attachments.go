package app

import (
	"context"
	"errors"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// AttachmentContent returns the content of the attached file that has a digest.
func (a *App) AttachmentContent(ctx context.Context, digest evidence.ID) ([]byte, error) {
	_, st, err := a.open(ctx)
	if err != nil {
		return nil, err
	}
	file := evidence.Attachment{Digest: digest}
	err = st.FillAttachment(ctx, &file)
	if errors.Is(err, store.ErrNotFound) {
		return nil, notice.Errorf(notice.NotFound, "the content of this attachment was not captured, or was deleted")
	}
	return file.Content, err
}

// WithAttachedTexts returns a copy of some steps in which each attached text has its
// content, if the store holds it. Other files are left to [App.AttachmentContent].
func (a *App) WithAttachedTexts(ctx context.Context, steps []evidence.Step) ([]evidence.Step, error) {
	steps = slices.Clone(steps)
	for i, step := range steps {
		if step.Attachment == nil || step.Attachment.Content != nil || !step.Attachment.IsText() {
			continue
		}
		content, err := a.AttachmentContent(ctx, step.Attachment.Digest)
		if err != nil && notice.CodeOf(err) != notice.NotFound {
			return nil, err
		}
		file := *step.Attachment
		file.Content = content
		steps[i].Attachment = &file
	}
	return steps, nil
}
