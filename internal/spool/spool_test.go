package spool_test

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/spool"
)

const chunkSize = 64 << 10

var errQuotaExceeded = errors.New("quota exceeded")

type fakeQuota struct{ limit, used int }

func (q *fakeQuota) Acquire(byteCount int) error {
	if q.used+byteCount > q.limit {
		return errQuotaExceeded
	}
	q.used += byteCount
	return nil
}

func (q *fakeQuota) Release(byteCount int) { q.used -= byteCount }

func generateBytes(size int) []byte {
	data := make([]byte, size)
	rand.Read(data)
	return data
}

func writeChunks(w io.Writer, data []byte) error {
	for chunk := range slices.Chunk(data, chunkSize) {
		if _, err := w.Write(chunk); err != nil {
			return err
		}
	}
	return nil
}

func TestPipeSpillsToAnUnlinkedFileAndKeepsOrder(t *testing.T) {
	tempDirectory := t.TempDir()
	t.Setenv("TMPDIR", tempDirectory)
	data, quota := generateBytes(4*spool.MemoryLimit), &fakeQuota{limit: 4 * spool.MemoryLimit}
	pipe := spool.NewPipe(quota)
	defer pipe.Close()

	require.NoError(t, writeChunks(pipe, data[:3*spool.MemoryLimit]))
	assert.Equal(t, 2*spool.MemoryLimit, quota.used)
	files, err := os.ReadDir(tempDirectory)
	require.NoError(t, err)
	assert.Empty(t, files)

	var received bytes.Buffer
	_, err = io.CopyN(&received, pipe, spool.MemoryLimit+1)
	require.NoError(t, err)
	require.NoError(t, writeChunks(pipe, data[3*spool.MemoryLimit:]))
	pipe.CloseWrite(nil)
	_, err = io.Copy(&received, pipe)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(data, received.Bytes()))
	assert.Zero(t, quota.used)
}

func TestPipeWithConcurrentReader(t *testing.T) {
	t.Parallel()
	data := generateBytes(16 * spool.MemoryLimit)
	pipe := spool.NewPipe(&fakeQuota{limit: len(data)})
	defer pipe.Close()
	go func() { pipe.CloseWrite(writeChunks(pipe, data)) }()
	received, err := io.ReadAll(pipe)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(data, received))
}

func TestPipeEnforcesAndReleasesItsQuota(t *testing.T) {
	t.Parallel()
	quota := &fakeQuota{limit: chunkSize}
	pipe := spool.NewPipe(quota)
	require.ErrorIs(t, writeChunks(pipe, generateBytes(2*spool.MemoryLimit)), errQuotaExceeded)
	require.NoError(t, pipe.Close())
	assert.Zero(t, quota.used)
}

func TestPipeReturnsTheWritersErrorBeforeBufferedBytes(t *testing.T) {
	t.Parallel()
	pipe := spool.NewPipe(&fakeQuota{})
	require.NoError(t, writeChunks(pipe, generateBytes(1)))
	failure := fmt.Errorf("read from the database: %w", io.EOF)
	pipe.CloseWrite(failure)
	pipe.CloseWrite(nil)
	received, err := io.ReadAll(pipe)
	assert.ErrorIs(t, err, failure)
	assert.Empty(t, received)
}
