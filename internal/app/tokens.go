package app

import (
	"context"

	"github.com/assay-eval/assay/internal/app/token"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/notice"
)

// CreateTokenRequest asks for a token that opens a shared UI to one person.
type CreateTokenRequest struct {
	// Name goes on the holder's labels and reviews, and in the log of reads of the test split.
	Name string
	Role token.Role
}

// NewToken is a token that has just been made, and cannot be shown again.
type NewToken struct {
	Name  string     `json:"name"`
	Role  token.Role `json:"role"`
	Token string     `json:"token"`
}

// CreateToken makes a token for a name that has none in force.
func (a *App) CreateToken(ctx context.Context, request CreateTokenRequest) (NewToken, error) {
	_, st, err := a.open(ctx)
	if err != nil {
		return NewToken{}, err
	}
	made, err := token.Create(st.Store, request.Name, request.Role)
	return NewToken{request.Name, request.Role, made}, err
}

// TokenList describes every token, oldest first.
type TokenList struct {
	Tokens []token.Holder `json:"tokens"`
}

// Tokens lists the tokens, revoked ones too.
func (a *App) Tokens(ctx context.Context) (TokenList, error) {
	_, st, err := a.open(ctx)
	if err != nil {
		return TokenList{}, err
	}
	holders, err := token.List(ctx, st.Store)
	return TokenList{holders}, err
}

// RevokedToken names whose token was ended.
type RevokedToken struct {
	Name string `json:"revoked"`
}

// RevokeToken ends a name's token at once. The labels made with it stay.
func (a *App) RevokeToken(ctx context.Context, name string) (RevokedToken, error) {
	_, st, err := a.open(ctx)
	if err != nil {
		return RevokedToken{}, err
	}
	return RevokedToken{name}, token.Revoke(ctx, st.Store, name)
}

// TokenHolder returns who holds a token, or [token.ErrUnknown].
func (a *App) TokenHolder(ctx context.Context, presented string) (token.Holder, error) {
	_, st, err := a.open(ctx)
	if err != nil {
		return token.Holder{}, err
	}
	return token.Check(ctx, st.Store, presented)
}

// CheckShareable refuses to share a UI that nobody could sign in to.
func (a *App) CheckShareable(ctx context.Context) error {
	_, st, err := a.open(ctx)
	if err != nil {
		return err
	}
	names, err := token.InForce(ctx, st.Store)
	if err == nil && len(names) == 0 {
		return notice.Errorf(notice.Refused, "a shared server needs a token, and none is in force").
			Advise("make one with %s", notice.TokensCreate.On("NAME").With(notice.Role, string(token.Labeller)))
	}
	return err
}

// CheckActor refuses a name that labels and reviews cannot carry.
func CheckActor(name string) error { return label.Labeller{Name: name}.Validate() }
