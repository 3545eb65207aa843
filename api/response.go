package api

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.uber.org/zap"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/sagaclient"
)

const (
	problemMediaType = "application/problem+json"
	// responseWriteTimeout limits how long a client that doesn't read can keep its response in memory.
	responseWriteTimeout = time.Minute
)

var (
	errInternal       = problem.New(http.StatusInternalServerError, problem.CodeInternal, "Reckon failed; the cause is in its log")
	errOutcomeUnknown = problem.TryAgain("the outcome could not be determined before the timeout")
)

// Problem is an RFC 9457 problem document.
type Problem struct {
	Type  string `json:"type"`
	Title string `json:"title"`
	problem.Problem
}

// toProblemDocument converts err to a document that is safe to send. The cause of an internal error is only logged.
func (a *API) toProblemDocument(g *gin.Context, err error) *Problem {
	rejection := problem.FromError(err)
	switch {
	case rejection != nil:
	case errors.Is(err, sagaclient.ErrActivityFailed) || db.IsPermanent(err):
		rejection = errInternal
		a.Log.Error("a request failed", zap.String("route", g.FullPath()), zap.Error(err))
	default:
		rejection = errOutcomeUnknown
		if g.Request.Context().Err() == nil {
			a.Log.Warn("a request's outcome is unknown", zap.String("route", g.FullPath()), zap.Error(err))
		}
	}
	return &Problem{Type: "urn:reckon:problem:" + string(rejection.Code), Title: http.StatusText(rejection.Status), Problem: *rejection}
}

func (a *API) writeError(g *gin.Context, err error) {
	a.abortIfResponseStarted(g, err)
	document := a.toProblemDocument(g, err)
	switch document.Status {
	case http.StatusServiceUnavailable, http.StatusTooManyRequests:
		g.Header("Retry-After", "1")
	case http.StatusUnauthorized:
		g.Header("WWW-Authenticate", "Bearer")
	}
	g.Status(document.Status)
	a.writeResponse(g, problemMediaType, document)
}

func (a *API) newErrorHandler(rejection error) gin.HandlerFunc {
	return func(g *gin.Context) { a.writeError(g, rejection) }
}

func (a *API) writeResponse(g *gin.Context, mediaType string, body any) {
	g.Header("Content-Type", mediaType)
	g.Header("X-Content-Type-Options", "nosniff")
	_ = http.NewResponseController(g.Writer).SetWriteDeadline(time.Now().Add(responseWriteTimeout)) // fails only if the connection is closed
	if err := json.MarshalWrite(g.Writer, body, jsontext.AllowInvalidUTF8(true), json.Deterministic(true)); err != nil {
		a.Log.Debug("a response was truncated", zap.String("route", g.FullPath()), zap.Error(err))
	}
}

func (a *API) recoverPanic(g *gin.Context) {
	defer func() {
		cause := recover()
		if err, ok := cause.(error); ok && errors.Is(err, http.ErrAbortHandler) {
			panic(cause)
		}
		if cause != nil {
			a.Log.Error("a request panicked", zap.String("cause", fmt.Sprint(cause)), zap.Stack("stack"))
			a.writeError(g, errInternal)
		}
	}()
	g.Next()
}
