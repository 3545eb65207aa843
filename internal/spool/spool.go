// Package spool provides a pipe whose writer never waits for its reader. Unread
// bytes are buffered in memory up to MemoryLimit, and then in an unlinked temporary file.
package spool

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
)

// MemoryLimit is the number of unread bytes that a Pipe keeps in memory.
const MemoryLimit = 1 << 20

// DiskQuota limits the bytes in temporary files.
type DiskQuota interface {
	// Acquire reserves byteCount bytes, or returns the error with which the write fails.
	Acquire(byteCount int) error
	Release(byteCount int)
}

// Pipe connects one writing goroutine to one reading goroutine.
type Pipe struct {
	quota DiskQuota

	mutex    sync.Mutex
	readable sync.Cond
	// memory precedes the file's content: it is appended to only while the file is empty.
	memory               bytes.Buffer
	file                 *os.File
	readOffset, fileSize int
	// writerErr is nil until CloseWrite, and then io.EOF or the writer's failure.
	writerErr error
}

// NewPipe returns an empty Pipe. The caller must Close it.
func NewPipe(quota DiskQuota) *Pipe {
	p := &Pipe{quota: quota}
	p.readable.L = &p.mutex
	return p
}

// Write buffers data without waiting for the reader. After an error, pass it to CloseWrite.
func (p *Pipe) Write(data []byte) (n int, err error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	defer p.readable.Signal()
	if p.fileSize == 0 && p.memory.Len()+len(data) <= MemoryLimit {
		return p.memory.Write(data)
	}
	if p.file == nil {
		if p.file, err = createUnlinkedFile(); err != nil {
			return 0, err
		}
	}
	if err := p.quota.Acquire(len(data)); err != nil {
		return 0, err
	}
	n, err = p.file.WriteAt(data, int64(p.fileSize))
	p.fileSize += n
	p.quota.Release(len(data) - n)
	return n, err
}

// CloseWrite ends the stream. If err is nil, Read returns io.EOF after the buffered
// bytes; otherwise it returns err immediately. Only the first call has an effect.
func (p *Pipe) CloseWrite(err error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.writerErr = cmp.Or(p.writerErr, err, io.EOF)
	p.readable.Signal()
}

// Read blocks until there are unread bytes or the stream has ended.
func (p *Pipe) Read(buffer []byte) (int, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for p.memory.Len() == 0 && p.fileSize == 0 && p.writerErr == nil {
		p.readable.Wait()
	}
	switch {
	case p.writerErr != nil && p.writerErr != io.EOF: //nolint:errorlint // a wrapped io.EOF is the writer's failure, not the end of the stream
		return 0, p.writerErr
	case p.memory.Len() > 0:
		return p.memory.Read(buffer)
	case p.fileSize > 0:
		return p.readFile(buffer)
	default:
		return 0, io.EOF
	}
}

// readFile deletes the file once it is fully read, so a reader that catches up frees its disk space.
func (p *Pipe) readFile(buffer []byte) (int, error) {
	n, err := p.file.ReadAt(buffer[:min(len(buffer), p.fileSize-p.readOffset)], int64(p.readOffset))
	if err != nil {
		return n, fmt.Errorf("read the spool file at offset %d: %w", p.readOffset, err)
	}
	if p.readOffset += n; p.readOffset == p.fileSize {
		err = p.closeFile()
	}
	return n, err
}

// Close releases the temporary file and its quota. Call it after the reader and the writer have returned.
func (p *Pipe) Close() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.closeFile()
}

func (p *Pipe) closeFile() error {
	if p.file == nil {
		return nil
	}
	err := p.file.Close()
	p.quota.Release(p.fileSize)
	p.file, p.readOffset, p.fileSize = nil, 0, 0
	return err
}

// createUnlinkedFile returns a file that the operating system deletes when it is closed or the process exits.
func createUnlinkedFile() (*os.File, error) {
	file, err := os.CreateTemp("", "reckon-spool-")
	if err != nil {
		return nil, fmt.Errorf("create a spool file: %w", err)
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(fmt.Errorf("unlink the spool file: %w", err), file.Close())
	}
	return file, nil
}
