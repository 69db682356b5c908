package store

import (
	"context"
	"fmt"

	"github.com/assay-eval/assay/evidence"
)

func attachmentsOf(steps []evidence.Step) []evidence.Attachment {
	var attachments []evidence.Attachment
	for _, step := range steps {
		if step.Attachment != nil {
			attachments = append(attachments, *step.Attachment)
		}
	}
	return attachments
}

func sizeOf(attachments []evidence.Attachment) (size int) {
	for _, attachment := range attachments {
		size += len(attachment.Content)
	}
	return size
}

func (tx *Tx) putAttachments(of Row, attachments []evidence.Attachment) error {
	for _, attachment := range attachments {
		if attachment.Content == nil {
			continue
		}
		digest := attachment.Digest[:]
		if err := tx.Exec(`INSERT INTO attachments (digest, content) VALUES ($1, $2) ON CONFLICT DO NOTHING`, digest, attachment.Content); err != nil {
			return err
		}
		if err := tx.Exec(`INSERT INTO attachment_uses (case_id, digest) VALUES ($1, $2) ON CONFLICT DO NOTHING`, of, digest); err != nil {
			return err
		}
	}
	return nil
}

// FillAttachment reads an attachment's content, unless it is there already.
func (s *Store) FillAttachment(ctx context.Context, attachment *evidence.Attachment) error {
	if attachment.Content != nil {
		return nil
	}
	err := s.Get(ctx, `SELECT content FROM attachments WHERE digest = $1`, attachment.Digest[:]).Scan(&attachment.Content)
	if err != nil {
		return fmt.Errorf("attachment %s: %w", attachment.Digest.Short(), err)
	}
	return nil
}
