package kafka_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/kafka"
)

const (
	orderTopic  kafka.Topic = "reckon.order-events.v1"
	waitTimeout             = time.Minute
)

func newCluster(t *testing.T, options ...kfake.Opt) *kfake.Cluster {
	t.Helper()
	cluster, err := kfake.NewCluster(options...)
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	return cluster
}

func newProducer(t *testing.T, config kafka.Config) *kafka.Producer {
	t.Helper()
	producer, err := kafka.New(config)
	require.NoError(t, err)
	t.Cleanup(producer.Close)
	return producer
}

func newEnvelope(t *testing.T, payload events.Payload) events.Envelope {
	t.Helper()
	body, err := json.Marshal(payload)
	require.NoError(t, err)
	return events.Envelope{
		EventID: uuid.New(), EventName: payload.EventName(), EventVersion: "1.0", OrderingKey: payload.OrderingKey(), Payload: body,
	}
}

func newStageEvent(t *testing.T, orderID, stage string) events.Envelope {
	t.Helper()
	return newEnvelope(t, events.OrderStageChanged{OrderID: orderID, Stage: stage})
}

func requirePublished(t *testing.T, producer *kafka.Producer, envelopes ...events.Envelope) {
	t.Helper()
	require.Equal(t, make([]error, len(envelopes)), producer.Publish(t.Context(), envelopes))
}

// consumeIDsByKey consumes all of topic and returns each key's message IDs in order.
func consumeIDsByKey(t *testing.T, cluster *kfake.Cluster, topic kafka.Topic) map[string][]string {
	t.Helper()
	client, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.ConsumeTopics(string(topic)))
	require.NoError(t, err)
	defer client.Close()
	ctx, cancel := context.WithTimeout(t.Context(), waitTimeout)
	defer cancel()

	var unread int64
	for _, partition := range cluster.PartitionInfos(string(topic)) {
		unread += partition.HighWatermark
	}
	ids := map[string][]string{}
	for unread > 0 {
		fetches := client.PollFetches(ctx)
		require.NoError(t, fetches.Err())
		for _, record := range fetches.Records() {
			ids[string(record.Key)] = append(ids[string(record.Key)], string(record.Headers[0].Value))
			unread--
		}
	}
	return ids
}

func groupIDsByKey(envelopes ...events.Envelope) map[string][]string {
	ids := map[string][]string{}
	for _, envelope := range envelopes {
		ids[envelope.OrderingKey] = append(ids[envelope.OrderingKey], envelope.EventID.String())
	}
	return ids
}

func runKcat(t *testing.T, cluster *kfake.Cluster, input string, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), waitTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, "kcat", append([]string{"-q", "-b", cluster.ListenAddrs()[0]}, args...)...)
	command.Stdin, command.Stderr = strings.NewReader(input), t.Output()
	output, err := command.Output()
	require.NoError(t, err, "this test needs kcat installed")
	return string(output)
}

func TestRecordFormatWithKcat(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t)
	rub := events.CurrencySnapshot{Code: "RUB", Decimals: 2}
	payout := newEnvelope(t, events.PayoutOrderStatusChanged{ID: uuid.New(), TotalAmount: events.NewMoney(150000, 643, rub)})
	order := newStageEvent(t, "o-1", "started")
	requirePublished(t, newProducer(t, kafka.Config{Brokers: cluster.ListenAddrs()}), payout, order)

	envelope, err := json.Marshal(order)
	require.NoError(t, err)
	read := func(topic kafka.Topic) string {
		return runKcat(t, cluster, "", "-C", "-c1", "-t", string(topic), "-f", "%k %h %s")
	}
	const format = "%s MessageId=%s,ContractVersion=1 %s"
	assert.Equal(t, fmt.Sprintf(format, payout.OrderingKey, payout.EventID, payout.Payload), read("pin.rewards.payout-order-status-changed.v1"))
	assert.Equal(t, fmt.Sprintf(format, "o-1", order.EventID, envelope), read(orderTopic))
	assert.Len(t, cluster.PartitionInfos(string(kafka.TopicPayouts)), 3)
	assert.Len(t, cluster.PartitionInfos(string(orderTopic)), 12)
}

func TestPartitioningMatchesJavaClient(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, kfake.SeedTopics(7, "ours", "theirs"))
	producer := newProducer(t, kafka.Config{Brokers: cluster.ListenAddrs(), Topics: map[kafka.Topic]kafka.Topic{orderTopic: "ours"}})
	var input strings.Builder
	for i := range 30 {
		requirePublished(t, producer, newStageEvent(t, "o-"+strconv.Itoa(i), "started"))
		fmt.Fprintf(&input, "o-%d=x\n", i)
	}
	runKcat(t, cluster, input.String(), "-P", "-t", "theirs", "-K=", "-X", "partitioner=murmur2")

	listPartitions := func(topic string) []string {
		return strings.Fields(runKcat(t, cluster, "", "-C", "-c30", "-t", topic, "-f", "%k@%p "))
	}
	assert.ElementsMatch(t, listPartitions("theirs"), listPartitions("ours"))
}

func TestEarningEventRouting(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t)
	moneyReceived := newEnvelope(t, events.CommissionAccrualStatusChanged{EarningID: "e-1", Status: events.AccrualMoneyReceived})
	paid := newEnvelope(t, events.CommissionAccrualStatusChanged{EarningID: "e-1", Status: events.AccrualPaid})
	referral := newEnvelope(t, events.ReferralAccrualStatusChanged{EarningID: "e-2", Status: events.AccrualApproved})
	requirePublished(t, newProducer(t, kafka.Config{Brokers: cluster.ListenAddrs()}), moneyReceived, paid, referral)

	assert.Equal(t, groupIDsByKey(moneyReceived, paid), consumeIDsByKey(t, cluster, "pin.rewards.commission-accrual-status-changed.v1"))
	assert.Equal(t, groupIDsByKey(moneyReceived), consumeIDsByKey(t, cluster, "pin.rewards.commission-money-received.v1"))
	assert.Equal(t, groupIDsByKey(referral), consumeIDsByKey(t, cluster, "pin.rewards.referral-accruals.v1"))
}

func TestPublishIsOrderedPerKeyAndIdempotent(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t)
	cluster.ControlKey(int16(kmsg.Produce), func(request kmsg.Request) (kmsg.Response, error, bool) {
		produce, _ := request.(*kmsg.ProduceRequest)
		var batch kmsg.RecordBatch
		assert.NoError(t, batch.ReadFrom(produce.Topics[0].Partitions[0].Records))
		assert.GreaterOrEqual(t, batch.ProducerID, int64(0))
		assert.EqualValues(t, -1, produce.Acks)
		return nil, nil, false
	})
	envelopes := make([]events.Envelope, 1000)
	for i := range envelopes {
		envelopes[i] = newStageEvent(t, "o-"+strconv.Itoa(i*i%97), "started")
	}
	requirePublished(t, newProducer(t, kafka.Config{Brokers: cluster.ListenAddrs()}), envelopes...)
	assert.Equal(t, groupIDsByKey(envelopes...), consumeIDsByKey(t, cluster, orderTopic))
}

func TestFailedEventBlocksOnlyItsKey(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t)
	before, other, otherTenant := newStageEvent(t, "o-1", "a"), newStageEvent(t, "o-2", "a"), newStageEvent(t, "o-1", "a")
	otherTenant.TenantID = uuid.New()
	errs := newProducer(t, kafka.Config{Brokers: cluster.ListenAddrs()}).Publish(t.Context(), []events.Envelope{
		before, other, otherTenant, newStageEvent(t, "o-1", strings.Repeat("x", 2<<20)), newStageEvent(t, "o-1", "c"), {EventName: "Unheard"},
	})
	for i, expected := range []error{nil, nil, nil, kerr.MessageTooLarge, kafka.ErrKeyBlocked, events.ErrUnknownEvent} {
		require.ErrorIs(t, errs[i], expected, i)
	}
	assert.Equal(t, groupIDsByKey(before, other, otherTenant), consumeIDsByKey(t, cluster, orderTopic))
}

func TestPublishTimesOutOnUnresponsiveBroker(t *testing.T) {
	t.Parallel()
	unresponsive, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = unresponsive.Close() })
	producer := newProducer(t, kafka.Config{Brokers: []string{unresponsive.Addr().String()}, Timeout: 200 * time.Millisecond})

	errs := producer.Publish(t.Context(), []events.Envelope{newStageEvent(t, "o-1", "a"), newStageEvent(t, "o-1", "b")})
	require.ErrorIs(t, errs[0], kafka.ErrTimeout)
	require.ErrorIs(t, errs[1], kafka.ErrKeyBlocked)
}

func TestPublishingResumesAfterAnOutage(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t)
	var down atomic.Bool
	cluster.ControlKey(int16(kmsg.Produce), func(kmsg.Request) (kmsg.Response, error, bool) {
		if !down.Load() {
			return nil, nil, false
		}
		cluster.KeepControl()
		return nil, net.ErrClosed, true
	})
	producer := newProducer(t, kafka.Config{Brokers: cluster.ListenAddrs(), Timeout: time.Second})
	retry := func(envelope events.Envelope) {
		require.Eventually(t, func() bool {
			return producer.Publish(t.Context(), []events.Envelope{envelope})[0] == nil
		}, waitTimeout, 10*time.Millisecond)
	}
	first, second := newStageEvent(t, "o-1", "a"), newStageEvent(t, "o-1", "b")
	retry(first)
	down.Store(true)
	require.ErrorIs(t, producer.Publish(t.Context(), []events.Envelope{second})[0], kafka.ErrTimeout)
	down.Store(false)
	retry(second)

	// An attempt that timed out may have been written as well.
	assert.Equal(t, groupIDsByKey(first, second)["o-1"], slices.Compact(consumeIDsByKey(t, cluster, orderTopic)["o-1"]))
}

func TestPublishWithoutCreateTopicPermission(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, kfake.SeedTopics(2, string(orderTopic)))
	cluster.ControlKey(int16(kmsg.CreateTopics), func(request kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		response, _ := request.ResponseKind().(*kmsg.CreateTopicsResponse)
		response.Topics = []kmsg.CreateTopicsResponseTopic{{Topic: string(orderTopic), ErrorCode: kerr.TopicAuthorizationFailed.Code}}
		return response, nil, true
	})
	order := newStageEvent(t, "o-1", "a")
	requirePublished(t, newProducer(t, kafka.Config{Brokers: cluster.ListenAddrs()}), order)
	assert.Equal(t, groupIDsByKey(order), consumeIDsByKey(t, cluster, orderTopic))
}
