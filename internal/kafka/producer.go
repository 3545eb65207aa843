// Package kafka publishes events to Kafka, and defines their topics, keys, headers and order.
package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/reckon-ledger/reckon/events"
)

const metadataMinAge = 500 * time.Millisecond

// Errors that Publish returns.
var (
	// ErrKeyBlocked means that the event was not sent, because an earlier event with its key failed.
	ErrKeyBlocked = errors.New("blocked by an earlier failed event with the same key")
	// ErrTimeout means that the event may or may not have been written.
	ErrTimeout = errors.New("the Kafka brokers did not respond before --kafka-timeout")
)

// Producer publishes events. It is safe for concurrent use on different keys.
type Producer struct {
	client          *kgo.Client
	topics          topicNames
	partitions      int32
	timeout         time.Duration
	topicsRequested atomic.Bool
}

// New validates config but does not connect, so that Reckon can start while Kafka is down.
func New(config Config) (*Producer, error) {
	topics, err := resolveTopicNames(config.Topics)
	if err != nil {
		return nil, err
	}
	if config.Partitions < 0 || config.Timeout < 0 {
		return nil, errors.New("--kafka-partitions and --kafka-timeout must be above zero")
	}
	options, err := config.buildConnectionOptions()
	if err != nil {
		return nil, err
	}
	// The client is idempotent by default.
	client, err := kgo.NewClient(append(options,
		kgo.RequiredAcks(kgo.AllISRAcks()),
		kgo.RecordPartitioner(kgo.StickyKeyPartitioner(nil)), // murmur2, as in Java
		// The outbox retries a failed event, so the client needn't buffer it during an outage.
		kgo.AllowIdempotentProduceCancellation(),
		// Records are already batched, and each round waits for the previous one.
		kgo.ProducerLinger(0),
		// A new topic or leader must be discovered well within the timeout.
		kgo.MetadataMinAge(metadataMinAge),
	)...)
	if err != nil {
		return nil, fmt.Errorf("--kafka-brokers: %w", err)
	}
	return &Producer{
		client:     client,
		topics:     topics,
		partitions: cmp.Or(config.Partitions, defaultPartitions),
		timeout:    cmp.Or(config.Timeout, defaultTimeout),
	}, nil
}

// Close closes the connections.
func (p *Producer) Close() { p.client.Close() }

// Publish returns one error for each envelope, which is nil once all in-sync replicas have it.
//
// It sends in rounds, each with the next event of every key, because the client continues after a rejected record,
// which would reorder events. A failed key is excluded from later rounds, so an outage costs one timeout.
func (p *Producer) Publish(ctx context.Context, envelopes []events.Envelope) []error {
	errs := make([]error, len(envelopes))
	for queues := queueByKey(envelopes); len(queues) > 0; {
		p.sendRound(ctx, queues, envelopes, errs)
		waiting := queues[:0]
		for _, queue := range queues {
			first, rest := queue[0], queue[1:]
			if errs[first] != nil {
				for _, i := range rest {
					errs[i] = ErrKeyBlocked
				}
			} else if len(rest) > 0 {
				waiting = append(waiting, rest)
			}
		}
		queues = waiting
	}
	return errs
}

// queueByKey returns the indexes of envelopes, in one queue for each tenant and ordering key.
func queueByKey(envelopes []events.Envelope) [][]int {
	type key struct {
		tenant   uuid.UUID
		ordering string
	}
	var queues [][]int
	positions := map[key]int{}
	for i, envelope := range envelopes {
		k := key{envelope.TenantID, envelope.OrderingKey}
		if _, ok := positions[k]; !ok {
			positions[k] = len(queues)
			queues = append(queues, nil)
		}
		queues[positions[k]] = append(queues[positions[k]], i)
	}
	return queues
}

// sendRound sends the first envelope of each queue, and stores the results in errs.
func (p *Producer) sendRound(ctx context.Context, queues [][]int, envelopes []events.Envelope, errs []error) {
	ctx, cancel := context.WithTimeoutCause(ctx, p.timeout, ErrTimeout)
	defer cancel()
	createErr := p.createTopics(ctx)

	acks := make(map[int][]<-chan error, len(queues))
	for _, queue := range queues {
		i := queue[0]
		var records []*kgo.Record
		records, errs[i] = p.topics.buildRecords(envelopes[i])
		for _, record := range records {
			acks[i] = append(acks[i], p.produceRecord(ctx, record))
		}
	}
	for i, pending := range acks {
		for _, ack := range pending {
			if err := waitForAck(ctx, ack); err != nil {
				errs[i] = errors.Join(err, createErr)
				p.topicsRequested.Store(false) // any timeout may be caused by a missing topic
			}
		}
	}
}

func (p *Producer) produceRecord(ctx context.Context, record *kgo.Record) <-chan error {
	ack := make(chan error, 1)
	p.client.Produce(ctx, record, func(record *kgo.Record, err error) {
		if err != nil {
			err = fmt.Errorf("topic %s: %w", record.Topic, cmp.Or(context.Cause(ctx), err))
		}
		ack <- err
	})
	return ack
}

// waitForAck enforces ctx's deadline itself, because the client checks it only between requests.
func waitForAck(ctx context.Context, ack <-chan error) error {
	select {
	case err := <-ack:
		return err
	case <-ctx.Done():
		// One partition's outage must not fail the records that the others acknowledged meanwhile.
		if len(ack) > 0 {
			return <-ack
		}
		return context.Cause(ctx)
	}
}

// createTopics requests every topic, on first use and after a failure. A rejection is ignored: either the topic exists,
// or the operator creates topics.
func (p *Producer) createTopics(ctx context.Context) error {
	if p.topicsRequested.Load() {
		return nil
	}
	// Reserve half of the timeout for the records: partitions can be available while the controller is down.
	ctx, cancel := context.WithTimeout(ctx, p.timeout/2)
	defer cancel()

	partitions := map[string]int32{}
	for _, name := range p.topics {
		partitions[name] = p.partitions
	}
	partitions[p.topics[TopicPayouts]] = payoutPartitions

	request := kmsg.NewPtrCreateTopicsRequest()
	for name, count := range partitions {
		topic := kmsg.NewCreateTopicsRequestTopic()
		topic.Topic, topic.NumPartitions, topic.ReplicationFactor = name, count, -1 // the broker's default
		request.Topics = append(request.Topics, topic)
	}
	if _, err := request.RequestWith(ctx, p.client); err != nil {
		return fmt.Errorf("create topics: %w", err)
	}
	p.topicsRequested.Store(true)
	return nil
}
