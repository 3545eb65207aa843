// Package httpclient sends signed requests to tenant-supplied URLs, and restricts the addresses that they can reach.
// Webhooks and gateway refunds both use Client.Post.
package httpclient

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"syscall"
	"time"
)

// MaxResponseBytes limits both the bytes read from a response body and the size of the response headers.
const MaxResponseBytes = 64 << 10

const (
	defaultTimeout      = 15 * time.Second
	idleTimeout         = time.Minute
	maxIdleConns        = 256
	maxIdleConnsPerHost = 32
)

// Errors for a request without a response. In both cases the receiver may have processed it.
var (
	ErrTimeout    = errors.New("no answer in time")
	ErrNoResponse = errors.New("no valid HTTP answer")
)

// Config holds the client's settings. Its zero value allows only public addresses.
type Config struct {
	Allow   []netip.Prefix `name:"outbound-allow" placeholder:"CIDR" help:"Ranges that webhook and gateway URLs may reach besides public addresses."`
	Timeout time.Duration  `name:"outbound-timeout" default:"15s" help:"How long a webhook or a gateway has to answer."`
}

// Client posts signed messages. It follows no redirect and uses no proxy, because either would bypass the address check.
type Client struct {
	allowedPrefixes []netip.Prefix
	http            *http.Client
}

// Message is a JSON document to post.
type Message struct {
	URL string
	// ID is the same in every attempt. It is sent as webhook-id and as Idempotency-Key.
	ID   string
	Body []byte
	// Secrets each add a signature, so that a receiver can use either one during a rotation.
	Secrets []Secret
}

// Response is an HTTP response of any status, with Body truncated to MaxResponseBytes.
type Response struct {
	StatusCode int
	Body       []byte
}

// IsSuccess reports whether the status is 2xx.
func (r Response) IsSuccess() bool {
	return r.StatusCode >= http.StatusOK && r.StatusCode < http.StatusMultipleChoices
}

// New returns a Client, which is safe for concurrent use.
func New(config Config) *Client {
	timeout := cmp.Or(config.Timeout, defaultTimeout)
	client := &Client{allowedPrefixes: config.Allow}
	dialer := &net.Dialer{Timeout: timeout, Control: client.checkDial}
	client.http = &http.Client{
		Timeout:       timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext:            dialer.DialContext,
			ForceAttemptHTTP2:      true,
			TLSHandshakeTimeout:    timeout,
			IdleConnTimeout:        idleTimeout,
			MaxIdleConns:           maxIdleConns,
			MaxIdleConnsPerHost:    maxIdleConnsPerHost,
			MaxResponseHeaderBytes: MaxResponseBytes,
		},
	}
	return client
}

// Close closes the idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Post signs message according to Standard Webhooks and sends it. An error means that there was no response, and is
// safe to log and to show to the tenant.
func (c *Client) Post(ctx context.Context, message Message) (Response, error) {
	if err := c.CheckURL(message.URL); err != nil {
		return Response{}, fmt.Errorf("the URL %w", err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, message.URL, bytes.NewReader(message.Body))
	if err != nil {
		return Response{}, redactError(err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Reckon")
	request.Header.Set("Idempotency-Key", message.ID)
	if err := signMessage(request.Header, message, time.Now()); err != nil {
		return Response{}, err
	}

	response, err := c.http.Do(request)
	if err != nil {
		return Response{}, redactError(err)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, MaxResponseBytes))
	if err != nil {
		return Response{}, redactError(err)
	}
	return Response{StatusCode: response.StatusCode, Body: body}, nil
}

// checkDial runs after DNS resolution, once for each address tried, which prevents DNS rebinding between the check and
// the connection.
func (c *Client) checkDial(_, address string, _ syscall.RawConn) error {
	if target, err := netip.ParseAddrPort(address); err != nil || !c.IsAllowed(target.Addr()) {
		return ErrNotAllowed
	}
	return nil
}

// redactError keeps only the cause of err. Errors from net/http include the URL, which may contain a token, internal
// network addresses, and bytes of a malformed response.
func redactError(err error) error {
	if errors.Is(err, ErrNotAllowed) {
		return ErrNotAllowed
	}
	if errors.Is(err, context.Canceled) {
		return context.Canceled
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return fmt.Errorf("%w: the host name did not resolve", ErrNoResponse)
	}
	if cause, ok := errors.AsType[net.Error](err); ok && cause.Timeout() {
		return ErrTimeout
	}
	if cause, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%w: %w", ErrNoResponse, cause)
	}
	if cause, ok := errors.AsType[syscall.Errno](err); ok {
		return fmt.Errorf("%w: %w", ErrNoResponse, cause)
	}
	return ErrNoResponse
}
