package kafka

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/reckon-ledger/reckon/events"
)

// Topic is a topic's name.
type Topic string

// The default names of the topics that the rewards services read.
const (
	TopicPayouts            Topic = events.PayoutOrderEventType + ".v1"
	TopicCommissionAccruals Topic = "pin.rewards.commission-accrual-status-changed.v1"
	TopicCommissionReceived Topic = "pin.rewards.commission-money-received.v1"
	TopicReferralAccruals   Topic = "pin.rewards.referral-accruals.v1"
)

// The headers of every record.
const (
	HeaderMessageID       = "MessageId"
	HeaderContractVersion = "ContractVersion"
)

const payoutPartitions = 3

var topicNamePattern = regexp.MustCompile(`^[A-Za-z0-9._-]{1,249}$`)

// GetTopics returns the default names of the topics that an event can be published to. It is always published to the
// first. TopicCommissionReceived gets only events with the status AccrualMoneyReceived.
func GetTopics(definition events.Definition) []Topic {
	if topics, ok := rewardsTopics[definition.Name]; ok {
		return topics
	}
	// One topic for each kind of key, so that the events of one key share a partition.
	kind := strings.ReplaceAll(strings.TrimSuffix(string(definition.Key), "_id"), "_", "-")
	return []Topic{Topic("reckon." + kind + "-events.v1")}
}

var rewardsTopics = map[events.Name][]Topic{
	events.NamePayoutOrderStatusChanged:       {TopicPayouts},
	events.NameCommissionAccrualStatusChanged: {TopicCommissionAccruals, TopicCommissionReceived},
	events.NameReferralAccrualStatusChanged:   {TopicReferralAccruals},
}

// topicNames maps each topic's default name to the one in use.
type topicNames map[Topic]string

func resolveTopicNames(renamed map[Topic]Topic) (topicNames, error) {
	names := topicNames{}
	for _, definition := range events.Registry() {
		for _, topic := range GetTopics(definition) {
			names[topic] = string(cmp.Or(renamed[topic], topic))
		}
	}
	for topic, name := range renamed {
		if _, ok := names[topic]; !ok {
			return nil, fmt.Errorf("--kafka-topics: %q is not the default name of a topic", topic)
		}
		if !topicNamePattern.MatchString(string(name)) {
			return nil, fmt.Errorf("--kafka-topics: %q must be 1 to 249 characters from A-Za-z0-9._-", name)
		}
	}
	return names, nil
}

// buildRecords returns one record for each topic that envelope is published to.
func (names topicNames) buildRecords(envelope events.Envelope) ([]*kgo.Record, error) {
	definition, ok := events.Lookup(envelope.EventName)
	if !ok {
		return nil, fmt.Errorf("%w %q", events.ErrUnknownEvent, envelope.EventName)
	}
	value, err := json.Marshal(envelope)
	if err != nil {
		return nil, fmt.Errorf("encode the envelope: %w", err)
	}
	topics := GetTopics(definition)
	if slices.Contains(topics, TopicPayouts) {
		value = envelope.Payload
	}
	major, _, _ := strings.Cut(envelope.EventVersion, ".")

	records := make([]*kgo.Record, 0, len(topics))
	for _, topic := range topics {
		if topic == TopicCommissionReceived && !isMoneyReceived(envelope) {
			continue
		}
		records = append(records, &kgo.Record{
			Topic: names[topic],
			Key:   []byte(envelope.OrderingKey),
			Value: value,
			Headers: []kgo.RecordHeader{
				{Key: HeaderMessageID, Value: []byte(envelope.EventID.String())},
				{Key: HeaderContractVersion, Value: []byte(major)},
			},
		})
	}
	return records, nil
}

func isMoneyReceived(envelope events.Envelope) bool {
	var change events.AccrualChange
	return json.Unmarshal(envelope.Payload, &change) == nil && change.Status == events.AccrualMoneyReceived
}
