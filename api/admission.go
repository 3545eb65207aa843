package api

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/decode"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/limiter"
)

const (
	maxBodySize = 2 << 20
	// unmeteredBodySize is the largest body that needs no bodyBytes quota, so that large bodies can't starve ordinary requests.
	unmeteredBodySize = 16 << 10

	maxRequests, maxTenantRequests   = 3072, 2048
	maxBodyBytes, maxTenantBodyBytes = 32 << 20, 16 << 20
	maxReads, maxTenantReads         = 1024, 512
	// maxConcurrentReads reserves most database connections for writes, however slow the reads are.
	maxConcurrentReads = 6
	readQueueTimeout   = 5 * time.Second
)

var errBodyTooLarge = problem.New(http.StatusRequestEntityTooLarge, "body_too_large", "the body must be at most 2 MiB")

// requestLimits bounds the resources of the requests in progress.
type requestLimits struct {
	requests, bodyBytes, reads *limiter.TenantQuota
	readSemaphore              *limiter.Semaphore
}

func newRequestLimits() requestLimits {
	return requestLimits{
		requests: limiter.NewTenantQuota(maxRequests, maxTenantRequests), bodyBytes: limiter.NewTenantQuota(maxBodyBytes, maxTenantBodyBytes),
		reads: limiter.NewTenantQuota(maxReads, maxTenantReads), readSemaphore: limiter.NewSemaphore(maxConcurrentReads, readQueueTimeout),
	}
}

// authorizeRequest calls serve if the request's API key has one of scopes and is
// within its rate limit and quotas. An unauthenticated request consumes no quota.
func (a *API) authorizeRequest(g *gin.Context, scopes []tenant.Scope, serve func(context.Context, *tenant.Key) error) error {
	if g.Request.ContentLength > maxBodySize {
		return errBodyTooLarge
	}
	return a.Starter.DatabaseHealth.RunWhileHealthy(g.Request.Context(), func(ctx context.Context) error {
		key, err := a.Authenticate(g.Request)
		if err != nil {
			return err
		}
		if err := cmp.Or(a.applyRateLimit(ctx, key), requireScope(key, scopes...)); err != nil {
			return err
		}
		if err := a.limits.requests.TryAcquire(key.TenantID, 1); err != nil {
			return err
		}
		defer a.limits.requests.Release(key.TenantID, 1)
		body := &meteredBody{ReadCloser: g.Request.Body, quota: a.limits.bodyBytes, tenantID: key.TenantID}
		defer body.release()
		g.Request.Body = body
		return serve(ctx, key)
	})
}

// withReadLimit runs work under the read concurrency limit if method is GET. Writes are limited in package sagaclient.
func (a *API) withReadLimit(ctx context.Context, method string, tenantID uuid.UUID, work func() error) error {
	if method != http.MethodGet {
		return work()
	}
	if err := a.limits.reads.TryAcquire(tenantID, 1); err != nil {
		return err
	}
	defer a.limits.reads.Release(tenantID, 1)
	return a.limits.readSemaphore.RunWithPermit(ctx, work)
}

// meteredBody acquires quota as bytes arrive, so a large Content-Length alone reserves nothing.
type meteredBody struct {
	io.ReadCloser
	quota                    *limiter.TenantQuota
	tenantID                 uuid.UUID
	bytesRead, bytesAcquired int
}

func (b *meteredBody) Read(buffer []byte) (int, error) {
	n, err := b.ReadCloser.Read(buffer)
	if b.bytesRead += n; b.bytesRead > unmeteredBodySize {
		if quotaErr := b.quota.TryAcquire(b.tenantID, b.bytesRead-b.bytesAcquired); quotaErr != nil {
			return 0, quotaErr
		}
		b.bytesAcquired = b.bytesRead
	}
	return n, err
}

func (b *meteredBody) release() { b.quota.Release(b.tenantID, b.bytesAcquired) }

func readBody(g *gin.Context) ([]byte, error) {
	if g.Request.Method == http.MethodGet {
		return nil, nil
	}
	body, err := io.ReadAll(http.MaxBytesReader(g.Writer, g.Request.Body, maxBodySize))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, errBodyTooLarge
	}
	if err != nil && problem.FromError(err) == nil {
		return nil, problem.New(http.StatusBadRequest, decode.CodeMalformed, "the request body is incomplete")
	}
	return body, err
}
