// Package token keeps the named tokens that open a shared UI. A token is 130
// random bits, so its plain SHA-256 is safe to store.
package token

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// Role says what a token's holder may do.
type Role string

// A Viewer reads every page. A Labeller also adds labels, reviews and codes.
const (
	Viewer   Role = "viewer"
	Labeller Role = "labeller"
)

// Holder describes a token, without the token.
type Holder struct {
	Name    string     `json:"name"`
	Role    Role       `json:"role"`
	Created time.Time  `json:"created"`
	Revoked *time.Time `json:"revoked"`
}

// ErrUnknown is returned for a token that was never made, or was revoked.
var ErrUnknown = errors.New("that token is not known here, or was revoked")

// Create returns a new token, which cannot be shown again. A name has one at a time.
func Create(st *store.Store, name string, role Role) (string, error) {
	if err := (label.Labeller{Name: name}).Validate(); err != nil {
		return "", err
	}
	if role != Viewer && role != Labeller {
		return "", notice.Errorf(notice.InvalidRequest, "a role is %s or %s, not %q", Viewer, Labeller, role)
	}
	token := "assay_" + rand.Text()
	var added int64
	err := st.Write(func(tx *store.Tx) (err error) {
		added, err = tx.NoEvidence().Change(`INSERT INTO tokens (hash, name, role, created_ms) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
			hash(token), name, string(role), time.Now().UnixMilli())
		return err
	})
	if err == nil && added == 0 {
		return "", notice.Errorf(notice.Exists, "%s already has a token", name).Advise("revoke it first with %s", notice.TokensRevoke.On(name))
	}
	return token, err
}

func hash(token string) []byte {
	id := evidence.HashBytes([]byte(token))
	return id[:]
}

// Revoke ends a name's token, from the next request on.
func Revoke(ctx context.Context, st *store.Store, name string) error {
	var revoked int64
	err := st.Write(func(tx *store.Tx) (err error) {
		revoked, err = tx.NoEvidence().Change(`UPDATE tokens SET revoked_ms = $1 WHERE name = $2 AND revoked_ms IS NULL`, time.Now().UnixMilli(), name)
		return err
	})
	if err != nil || revoked > 0 {
		return err
	}
	names, err := InForce(ctx, st)
	return errors.Join(err, notice.Errorf(notice.NotFound, "%q has no token in force%s", name, yamlfile.Choices(name, names)))
}

// InForce lists the names whose token is not revoked.
func InForce(ctx context.Context, st *store.Store) ([]string, error) {
	return store.Collect(st.Query(ctx, `SELECT name FROM tokens WHERE revoked_ms IS NULL ORDER BY id`), store.ScanOne[string])
}

const selectHolders = `SELECT name, role, created_ms, COALESCE(revoked_ms, 0) FROM tokens `

func scanHolder(row store.Scanner) (h Holder, err error) {
	var created, revoked int64
	err = row.Scan(&h.Name, &h.Role, &created, &revoked)
	h.Created = time.UnixMilli(created).UTC()
	if revoked != 0 {
		h.Revoked = new(time.UnixMilli(revoked).UTC())
	}
	return h, err
}

// List describes every token, oldest first.
func List(ctx context.Context, st *store.Store) ([]Holder, error) {
	return store.Collect(st.Query(ctx, selectHolders+`ORDER BY id`), scanHolder)
}

// Check returns the holder of a token, or [ErrUnknown].
func Check(ctx context.Context, st *store.Store, token string) (Holder, error) {
	h, err := scanHolder(st.Get(ctx, selectHolders+`WHERE hash = $1 AND revoked_ms IS NULL`, hash(token)))
	if errors.Is(err, store.ErrNotFound) {
		err = ErrUnknown
	}
	return h, err
}
