package console

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

const (
	sessionCookie   = "reckon_session"
	sessionLifetime = 12 * time.Hour
	proofField      = "proof"
)

var errForged = problem.New(http.StatusForbidden, "forbidden", "this form didn't come from a page of your session, so nothing was done; open the page again")

// Authenticate returns the key that a request bears, or else the key of its session.
// It is for a route that changes nothing, or that refuses other sites by itself.
func (c *Console) Authenticate(r *http.Request) (*tenant.Key, error) {
	key, err := c.API.Authenticate(r)
	if token := tokenOf(r); token != "" && errors.Is(err, db.ErrUnknownKey) {
		return c.API.Store.GetSessionKey(r.Context(), token)
	}
	return key, err
}

func tokenOf(r *http.Request) string {
	if cookie, err := r.Cookie(sessionCookie); err == nil {
		return cookie.Value
	}
	return ""
}

// resume finds the visit's session, and checks that a form came from one of its pages.
func (v *visit) resume() error {
	token := tokenOf(v.r)
	if token == "" {
		return db.ErrNoSession
	}
	key, err := v.store.GetSessionKey(v.ctx, token)
	if err != nil {
		return err
	}
	if v.tenant, err = v.store.GetTenant(v.ctx, key.TenantID); err != nil {
		return err
	}
	v.key, v.caller = key, v.API.NewCaller(key)
	if v.posted() && subtle.ConstantTimeCompare([]byte(v.r.PostFormValue(proofField)), []byte(v.proof())) != 1 {
		return errForged
	}
	return nil
}

// proof goes in every form. Only who has the session's token can work it out, and it doesn't give the token away.
func (v *visit) proof() string {
	sum := sha256.Sum256([]byte("form:" + tokenOf(v.r)))
	return hex.EncodeToString(sum[:])
}

type signInView struct{ Next, Refusal string }

func offerSignIn(v *visit) error {
	return v.show("sign-in", "Sign in", signInView{Next: v.r.FormValue("next")})
}

func signIn(v *visit) error {
	next := v.r.PostFormValue("next")
	key, err := v.store.Authenticate(v.ctx, strings.TrimSpace(v.r.PostFormValue("key")))
	if errors.Is(err, db.ErrUnknownKey) {
		return v.render(http.StatusUnauthorized, "sign-in", "Sign in", signInView{next, "That API key is unknown or revoked."})
	}
	if err != nil {
		return err
	}
	if err := v.store.CloseSession(v.ctx, tokenOf(v.r)); err != nil {
		return err
	}
	token, err := v.store.OpenSession(v.ctx, key, sessionLifetime)
	if err != nil {
		return err
	}
	v.keepSession(token, sessionLifetime)
	return v.redirect(withinConsole(next))
}

func signOut(v *visit) error {
	if err := v.store.CloseSession(v.ctx, tokenOf(v.r)); err != nil {
		return err
	}
	v.keepSession("", -time.Second)
	return v.redirect(Path + "/sign-in")
}

// keepSession names each path that needs the cookie, because a browser sends one for "/" to every port of the host.
func (v *visit) keepSession(token string, lifetime time.Duration) {
	v.setCookie(sessionCookie, token, Path, lifetime)
	if v.CodecPath != "" {
		v.setCookie(sessionCookie, token, v.CodecPath, lifetime)
	}
}

func (v *visit) setCookie(name, value, under string, lifetime time.Duration) {
	// Behind a proxy that ends TLS and doesn't say so, the browser's own Origin does.
	secure := v.r.TLS != nil || strings.HasPrefix(v.r.Header.Get("X-Forwarded-Proto"), "https") || strings.HasPrefix(v.r.Header.Get("Origin"), "https:")
	http.SetCookie(v.w, &http.Cookie{
		Name: name, Value: value, Path: under, MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, Secure: secure, SameSite: http.SameSiteLaxMode,
	})
}

// withinConsole keeps an address that a form carried from leading anywhere else.
func withinConsole(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || !strings.HasPrefix(path.Clean(parsed.Path), Path+"/") {
		return Path
	}
	return (&url.URL{Path: path.Clean(parsed.Path), RawQuery: parsed.RawQuery}).String()
}
