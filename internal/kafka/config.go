package kafka

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

const (
	defaultPartitions = 12
	defaultTimeout    = 10 * time.Second
)

// Mechanism is a SASL authentication mechanism.
type Mechanism string

// The mechanisms.
const (
	Plain       Mechanism = "plain"
	ScramSHA256 Mechanism = "scram-sha-256"
	ScramSHA512 Mechanism = "scram-sha-512"
)

// Config holds the Kafka settings. Only Brokers is required.
type Config struct {
	Brokers    []string        `name:"kafka-brokers" placeholder:"HOST:PORT" help:"Publish every event to these Kafka brokers."`
	Topics     map[Topic]Topic `name:"kafka-topics" mapsep:"," placeholder:"DEFAULT=NAME" help:"Other names for topics."`
	Partitions int32           `name:"kafka-partitions" default:"12" help:"Partitions of a topic that Reckon creates. The payout topic has 3."`
	Timeout    time.Duration   `name:"kafka-timeout" default:"10s" help:"How long the brokers have to acknowledge a record."`

	TLS     bool   `name:"kafka-tls" help:"Connect with TLS. Any of the TLS files implies it."`
	TLSCA   string `name:"kafka-tls-ca" placeholder:"FILE" help:"PEM certificates to trust instead of the system's."`
	TLSCert string `name:"kafka-tls-cert" placeholder:"FILE" help:"PEM client certificate."`
	TLSKey  string `name:"kafka-tls-key" placeholder:"FILE" help:"PEM key of the client certificate."`

	SASLMechanism Mechanism `name:"kafka-sasl-mechanism" enum:"plain,scram-sha-256,scram-sha-512" default:"scram-sha-512" help:"One of ${enum}."`
	SASLUser      string    `name:"kafka-sasl-user" help:"Authenticate by SASL as this user."`
	SASLPassword  string    `name:"kafka-sasl-password" help:"That user's password."`
}

// IsEnabled reports whether Brokers is set.
func (c Config) IsEnabled() bool { return len(c.Brokers) > 0 }

// buildConnectionOptions returns the client options for the brokers, TLS and SASL.
func (c Config) buildConnectionOptions() ([]kgo.Opt, error) {
	// Without brokers, the client would default to localhost.
	if !c.IsEnabled() {
		return nil, errors.New("--kafka-brokers is empty")
	}
	options := []kgo.Opt{kgo.SeedBrokers(c.Brokers...), kgo.ClientID("reckon")}
	if c.TLS || c.TLSCA != "" || c.TLSCert != "" || c.TLSKey != "" {
		config, err := c.loadTLSConfig()
		if err != nil {
			return nil, err
		}
		options = append(options, kgo.DialTLSConfig(config))
	}
	if c.SASLUser != "" || c.SASLPassword != "" {
		mechanism, err := c.newSASLMechanism()
		if err != nil {
			return nil, err
		}
		options = append(options, kgo.SASL(mechanism))
	}
	return options, nil
}

func (c Config) loadTLSConfig() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if c.TLSCA != "" {
		certificates, err := os.ReadFile(c.TLSCA)
		if err != nil {
			return nil, fmt.Errorf("--kafka-tls-ca: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(certificates) {
			return nil, fmt.Errorf("--kafka-tls-ca: %s holds no PEM certificate", c.TLSCA)
		}
	}
	if c.TLSCert != "" || c.TLSKey != "" {
		certificate, err := tls.LoadX509KeyPair(c.TLSCert, c.TLSKey)
		if err != nil {
			return nil, fmt.Errorf("--kafka-tls-cert and --kafka-tls-key: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}

func (c Config) newSASLMechanism() (sasl.Mechanism, error) {
	if c.SASLUser == "" || c.SASLPassword == "" {
		return nil, errors.New("--kafka-sasl-user and --kafka-sasl-password go together")
	}
	auth := scram.Auth{User: c.SASLUser, Pass: c.SASLPassword}
	switch cmp.Or(c.SASLMechanism, ScramSHA512) {
	case Plain:
		return plain.Auth{User: c.SASLUser, Pass: c.SASLPassword}.AsMechanism(), nil
	case ScramSHA256:
		return auth.AsSha256Mechanism(), nil
	case ScramSHA512:
		return auth.AsSha512Mechanism(), nil
	default:
		return nil, fmt.Errorf("--kafka-sasl-mechanism: %q is not known", c.SASLMechanism)
	}
}
