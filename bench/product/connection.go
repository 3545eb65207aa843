package product

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	requestTimeout = 40 * time.Second
	maxAttempts    = 5
	retryPause     = 250 * time.Millisecond
	consolePath    = "/console"
	noAnswer       = 0
)

// connection is one keep-alive connection. The load shares its cores with Reckon, so
// it skips http.Transport, which spends two more goroutines on every request.
type connection struct {
	reckon  *Reckon
	socket  net.Conn
	reader  *bufio.Reader
	request []byte
	reply   bytes.Buffer
	// session is the console's cookie, once the connection has signed in.
	session string
}

// answer's body is good until the connection's next request.
type answer struct {
	code int
	body []byte
	// repeated says that an earlier attempt may have done the work.
	repeated bool
}

func (a answer) String() string { return fmt.Sprintf("%d %.300s", a.code, bytes.TrimSpace(a.body)) }

func (r *Reckon) connect() *connection { return &connection{reckon: r} }

func (c *connection) close() {
	if c.socket != nil {
		_ = c.socket.Close()
		c.socket = nil
	}
}

// send returns a 2xx answer or an error. It repeats a request whose outcome is unknown
// or that met overload, as the API asks; otherwise the books could not be checked.
func (c *connection) send(ctx context.Context, method, path string, body []byte) (answer, error) {
	for attempt := 1; ; attempt++ {
		got, err := c.roundTrip(ctx, method, path, body)
		if successful(got.code) {
			got.repeated = attempt > 1
			return got, nil
		}
		c.reckon.non2xx.add(got.code)
		if err == nil {
			err = errors.New(got.String())
		}
		passing := got.code == noAnswer || got.code == http.StatusTooManyRequests || got.code == http.StatusServiceUnavailable
		if !passing || attempt == maxAttempts || pause(ctx, retryPause<<(attempt-1)) != nil {
			return answer{}, fmt.Errorf("%s /v1%s: %w", method, path, err)
		}
	}
}

func (c *connection) roundTrip(ctx context.Context, method, path string, body []byte) (_ answer, err error) {
	defer func() {
		if err != nil {
			c.close()
		}
	}()
	if c.socket == nil {
		dialer := net.Dialer{Timeout: requestTimeout}
		if c.socket, err = dialer.DialContext(ctx, "tcp", c.reckon.address); err != nil {
			return answer{}, err
		}
		c.reader = bufio.NewReader(c.socket)
	}
	if err := c.socket.SetDeadline(time.Now().Add(requestTimeout)); err != nil {
		return answer{}, err
	}
	socket := c.socket
	defer context.AfterFunc(ctx, func() { _ = socket.Close() })()

	root, credential, secret := " /v1", "\r\nAuthorization: Bearer ", c.reckon.key
	if strings.HasPrefix(path, consolePath) {
		root, credential, secret = " ", "\r\nCookie: ", c.session
	}
	c.request = appendAll(c.request[:0], method, root, path, " HTTP/1.1\r\nHost: ", c.reckon.address, credential, secret,
		"\r\nContent-Type: application/json\r\nContent-Length: ", strconv.Itoa(len(body)), "\r\n\r\n")
	c.request = append(c.request, body...)
	if _, err := c.socket.Write(c.request); err != nil {
		return answer{}, err
	}
	response, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		return answer{}, err
	}
	c.reply.Reset()
	_, err = c.reply.ReadFrom(response.Body)
	if err := errors.Join(err, response.Body.Close()); err != nil {
		return answer{}, err
	}
	if response.Close {
		c.close()
	}
	return answer{code: response.StatusCode, body: c.reply.Bytes()}, nil
}

// signIn lets the connection ask for the console's pages.
func (c *connection) signIn(ctx context.Context) error {
	form := strings.NewReader(url.Values{"key": {c.reckon.key}}.Encode())
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+c.reckon.address+consolePath+"/sign-in", form)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := http.DefaultTransport.RoundTrip(request) // a client would follow the redirect
	if err != nil {
		return err
	}
	for _, cookie := range response.Cookies() {
		c.session = cookie.Name + "=" + cookie.Value
	}
	return response.Body.Close()
}

// call is for the requests around a load, where cost doesn't matter.
func call[Answer any](ctx context.Context, r *Reckon, method, path string, body []byte) (Answer, error) {
	c := r.connect()
	defer c.close()
	var decoded Answer
	got, err := c.send(ctx, method, path, body)
	if err != nil {
		return decoded, err
	}
	if err := json.Unmarshal(got.body, &decoded); err != nil {
		return decoded, fmt.Errorf("%s /v1%s: %w", method, path, err)
	}
	return decoded, nil
}

func successful(code int) bool { return code/100 == 2 }

func pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func appendAll(buffer []byte, parts ...string) []byte {
	for _, part := range parts {
		buffer = append(buffer, part...)
	}
	return buffer
}

type statusCounts struct {
	mu     sync.Mutex
	counts map[int]int
}

func (s *statusCounts) add(code int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.counts == nil {
		s.counts = map[int]int{}
	}
	s.counts[code]++
}

func (s *statusCounts) take() map[int]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	counts := s.counts
	s.counts = nil
	return counts
}
