package kafka_test

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/kafka"
)

func parseFlags(t *testing.T, flags ...string) kafka.Config {
	t.Helper()
	var config kafka.Config
	_, err := kong.Must(&config).Parse(flags)
	require.NoError(t, err)
	return config
}

func TestTLSAndSASL(t *testing.T) {
	t.Parallel()
	// Started only for its certificate, which names 127.0.0.1.
	server := httptest.NewTLSServer(http.NotFoundHandler())
	server.Close()
	caFile := filepath.Join(t.TempDir(), "ca.pem")
	require.NoError(t, os.WriteFile(caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))

	for _, mechanism := range []string{"plain", "scram-sha-256", "scram-sha-512"} {
		t.Run(mechanism, func(t *testing.T) {
			t.Parallel()
			cluster := newCluster(t, kfake.TLS(server.TLS), kfake.EnableSASL(), kfake.Superuser(strings.ToUpper(mechanism), "reckon", "right"))
			config := parseFlags(t, "--kafka-brokers", strings.Join(cluster.ListenAddrs(), ","), "--kafka-tls-ca", caFile,
				"--kafka-sasl-mechanism", mechanism, "--kafka-sasl-user", "reckon", "--kafka-sasl-password", "right")
			batch := []events.Envelope{newStageEvent(t, "o-1", "a")}
			requirePublished(t, newProducer(t, config), batch...)

			config.Timeout = 2 * time.Second
			wrongPassword, untrusted := config, config
			wrongPassword.SASLPassword = "wrong"
			untrusted.TLS, untrusted.TLSCA = true, ""
			require.Error(t, newProducer(t, wrongPassword).Publish(t.Context(), batch)[0])
			require.ErrorContains(t, newProducer(t, untrusted).Publish(t.Context(), batch)[0], "certificate")
		})
	}
}

func TestConfigErrorsNameFlag(t *testing.T) {
	t.Parallel()
	require.False(t, parseFlags(t).IsEnabled())
	for _, flag := range []string{
		"--kafka-topics=orders=mine",
		"--kafka-topics=reckon.order-events.v1=my orders",
		"--kafka-partitions=-1",
		"--kafka-tls-ca=" + os.DevNull,
		"--kafka-tls-cert=" + os.DevNull,
		"--kafka-sasl-user=reckon",
	} {
		_, err := kafka.New(parseFlags(t, "--kafka-brokers=broker.invalid:9092", flag))
		name, _, _ := strings.Cut(flag, "=")
		assert.ErrorContains(t, err, name)
	}
}
