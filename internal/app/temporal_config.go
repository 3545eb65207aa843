package app

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"time"

	"go.temporal.io/sdk/client"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"

	"github.com/reckon-ledger/reckon/internal/codec"
)

// TemporalConfig holds the Temporal connection and payload encryption settings.
type TemporalConfig struct {
	TemporalAddress   string `help:"Temporal's frontend." placeholder:"HOST:PORT"`
	TemporalNamespace string `help:"Temporal namespace." default:"default"`
	TemporalTaskQueue string `help:"Temporal task queue. Installations that share a namespace need one each." default:"reckon"`
	TemporalUIURL     string `help:"The Temporal UI, for links and for its calls to the codec endpoint." name:"temporal-ui-url" placeholder:"URL"`
	Schedules         bool   `help:"Create the Temporal Schedules that are missing." default:"true" negatable:""`

	TemporalAPIKey  string `help:"An API key for Temporal. It turns TLS on." placeholder:"KEY"`
	TemporalTLS     bool   `help:"Use TLS. Any of the files below turns it on too."`
	TemporalTLSCA   string `help:"PEM file of the authorities to trust, instead of the system's." name:"temporal-tls-ca" type:"existingfile" placeholder:"FILE"`
	TemporalTLSCert string `help:"PEM file of a client certificate." type:"existingfile" placeholder:"FILE"`
	TemporalTLSKey  string `help:"PEM file of that certificate's key." type:"existingfile" placeholder:"FILE"`

	PayloadKeys   []string `help:"Keys that encrypt what is left in Temporal, each 32 bytes in base64. The first encrypts; all decrypt." placeholder:"KEY"`
	PlainPayloads bool     `help:"Run without payload keys: whoever can read Temporal sees ids and amounts."`
}

var errNoPayloadKey = errors.New("payloads in Temporal would not be encrypted: " +
	"set --payload-keys to the output of `openssl rand -base64 32`, or accept that with --plain-payloads")

// reconnectParams caps the backoff at 1s, so that the client reconnects soon after a Temporal outage ends.
var reconnectParams = grpc.ConnectParams{
	Backoff:           backoff.Config{BaseDelay: 100 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: time.Second},
	MinConnectTimeout: 10 * time.Second,
}

// BuildClientOptions converts c to Temporal client options.
func (c *TemporalConfig) BuildClientOptions(log *zap.Logger) (client.Options, error) {
	options := client.Options{
		HostPort: c.TemporalAddress, Namespace: c.TemporalNamespace,
		Logger: temporalLogger{log.Named("temporal").Sugar()},
		ConnectionOptions: client.ConnectionOptions{
			DialOptions:     []grpc.DialOption{grpc.WithConnectParams(reconnectParams)},
			GrpcCompression: &client.GrpcCompressionNone{}, // encrypted payloads don't compress
		},
	}
	encryption, err := c.newCodec()
	if err != nil {
		return options, err
	}
	if encryption != nil {
		options.DataConverter, options.FailureConverter = encryption.NewConverters()
	}
	if c.TemporalAPIKey != "" {
		options.Credentials = client.NewAPIKeyStaticCredentials(c.TemporalAPIKey)
	}
	options.ConnectionOptions.TLS, err = c.loadTLSConfig()
	return options, err
}

// newCodec returns nil if payloads are not encrypted.
func (c *TemporalConfig) newCodec() (*codec.Codec, error) {
	switch {
	case len(c.PayloadKeys) > 0:
		return codec.New(c.PayloadKeys)
	case c.PlainPayloads:
		return nil, nil
	default:
		return nil, errNoPayloadKey
	}
}

func (c *TemporalConfig) loadTLSConfig() (*tls.Config, error) {
	hasCertificate := c.TemporalTLSCert != "" || c.TemporalTLSKey != ""
	if !c.TemporalTLS && !hasCertificate && c.TemporalAPIKey == "" && c.TemporalTLSCA == "" {
		return nil, nil
	}
	config := &tls.Config{}
	if c.TemporalTLSCA != "" {
		caPEM, err := os.ReadFile(c.TemporalTLSCA)
		if config.RootCAs = x509.NewCertPool(); err != nil || !config.RootCAs.AppendCertsFromPEM(caPEM) {
			return nil, errors.Join(errors.New("--temporal-tls-ca must be a PEM file of certificates"), err)
		}
	}
	if hasCertificate {
		certificate, err := tls.LoadX509KeyPair(c.TemporalTLSCert, c.TemporalTLSKey)
		if err != nil {
			return nil, fmt.Errorf("read --temporal-tls-cert and --temporal-tls-key: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}

// temporalLogger adapts zap to the SDK's logger. The SDK's Info messages are routine, and are logged at debug level.
type temporalLogger struct{ log *zap.SugaredLogger }

func (l temporalLogger) Debug(message string, pairs ...any) { l.log.Debugw(message, pairs...) }
func (l temporalLogger) Info(message string, pairs ...any)  { l.log.Debugw(message, pairs...) }
func (l temporalLogger) Warn(message string, pairs ...any)  { l.log.Warnw(message, pairs...) }
func (l temporalLogger) Error(message string, pairs ...any) { l.log.Errorw(message, pairs...) }
