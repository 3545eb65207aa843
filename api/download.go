package api

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/google/uuid"
	"go.uber.org/zap"
	"golang.org/x/sync/semaphore"

	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/limiter"
	"github.com/reckon-ledger/reckon/internal/spool"
)

const (
	maxDownloads      = 32
	downloadChunkSize = 64 << 10
	// A client must read each chunk within chunkTimeout, and the whole file within downloadTimeout.
	chunkTimeout    = time.Minute
	downloadTimeout = time.Hour
	// maxDownloadSnapshots limits the database connections that downloads hold. Others queue for up to snapshotQueueTimeout.
	maxDownloadSnapshots = 3
	snapshotQueueTimeout = 20 * time.Second
	// The limits on the temporary files that hold what slow clients have not yet read.
	maxSpoolBytes, maxTenantSpoolBytes = 16 << 30, 8 << 30
)

var (
	errTooManyDownloads  = problem.TryAgain("the server has too many downloads in progress")
	errGenerationAborted = errors.New("the download's generator panicked")
)

// downloadLimits bounds the resources of the downloads in progress.
type downloadLimits struct {
	active     *semaphore.Weighted
	snapshots  *limiter.Semaphore
	spoolBytes *limiter.TenantQuota
}

func newDownloadLimits() downloadLimits {
	return downloadLimits{
		active:     semaphore.NewWeighted(maxDownloads),
		snapshots:  limiter.NewSemaphore(maxDownloadSnapshots, snapshotQueueTimeout),
		spoolBytes: limiter.NewTenantQuota(maxSpoolBytes, maxTenantSpoolBytes),
	}
}

// tenantDiskQuota is one tenant's share of downloadLimits.spoolBytes.
type tenantDiskQuota struct {
	spoolBytes *limiter.TenantQuota
	tenantID   uuid.UUID
}

func (q tenantDiskQuota) Acquire(byteCount int) error {
	return q.spoolBytes.TryAcquire(q.tenantID, byteCount)
}

func (q tenantDiskQuota) Release(byteCount int) { q.spoolBytes.Release(q.tenantID, byteCount) }

// serveDownload generates a file into a spool.Pipe while another goroutine sends it, so the database
// snapshot ends at the database's speed and not the client's. Until the first chunk
// has been sent, a failure is an ordinary error response.
func serveDownload[In any](ctx context.Context, a *API, c requestContext[In], f responseFormat[In]) error {
	if !a.downloads.active.TryAcquire(1) {
		return errTooManyDownloads
	}
	defer a.downloads.active.Release(1)
	deadline := time.Now().Add(downloadTimeout)
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()

	pipe := spool.NewPipe(tenantDiskQuota{a.downloads.spoolBytes, c.tenantID()})
	defer pipe.Close()
	body := &attachment{ginContext: c.ginContext, mediaType: f.mediaType, fileName: f.fileName, deadline: deadline}
	var sender sync.WaitGroup
	var sendErr error
	sender.Go(func() {
		defer cancel() // stops the generator if the client disconnects
		_, sendErr = io.CopyBuffer(body, pipe, make([]byte, downloadChunkSize))
	})
	defer sender.Wait()
	defer pipe.CloseWrite(errGenerationAborted) // has an effect only after a panic

	generateErr := generateFile(ctx, a, c, f, pipe)
	pipe.CloseWrite(generateErr)
	sender.Wait()
	return cmp.Or(sendErr, generateErr)
}

// generateFile writes the file to out in chunks of downloadChunkSize bytes.
func generateFile[In any](ctx context.Context, a *API, c requestContext[In], f responseFormat[In], out io.Writer) error {
	generate := func() error {
		chunks := bufio.NewWriterSize(out, downloadChunkSize)
		if err := f.write(ctx, c, chunks); err != nil {
			return err
		}
		return chunks.Flush()
	}
	if f.holdsSnapshot {
		return a.downloads.snapshots.RunWithPermit(ctx, generate)
	}
	return generate()
}

// abortIfResponseStarted aborts the connection if part of the response
// was sent, so that the client can't mistake it for a complete one.
func (a *API) abortIfResponseStarted(g *gin.Context, cause error) {
	if g.Writer.Written() {
		a.Log.Warn("a response was truncated", zap.String("route", g.FullPath()), zap.Error(cause))
		panic(http.ErrAbortHandler)
	}
}

// attachment is the body of a download.
type attachment struct {
	ginContext *gin.Context
	mediaType  string
	fileName   string
	deadline   time.Time
}

func (b *attachment) setHeaders() {
	if b.ginContext.Writer.Written() {
		return
	}
	contentType := b.mediaType
	if strings.HasPrefix(contentType, "text/") {
		contentType += "; charset=utf-8"
	}
	b.ginContext.Header("Content-Type", contentType)
	b.ginContext.Header("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": b.fileName}))
	b.ginContext.Header("X-Content-Type-Options", "nosniff")
}

func (b *attachment) Write(chunk []byte) (int, error) {
	b.setHeaders()
	timeout := min(chunkTimeout, time.Until(b.deadline))
	if err := http.NewResponseController(b.ginContext.Writer).SetWriteDeadline(time.Now().Add(timeout)); err != nil {
		return 0, err
	}
	return b.ginContext.Writer.Write(chunk)
}
