package main

import (
	"path/filepath"
	"reflect"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/kafka"
)

// contract is everything that other services may rely on.
type contract struct {
	Envelope *schema `json:"envelope"`
	Events   []event `json:"events"`
}

type event struct {
	Name          events.Name     `json:"name"`
	Version       string          `json:"version"`
	Producer      events.Producer `json:"producer"`
	Key           events.KeyKind  `json:"key"`
	AggregateType string          `json:"aggregate_type"`
	Inbound       bool            `json:"inbound"`
	Restricted    bool            `json:"restricted"`
	Topics        []kafka.Topic   `json:"topics"`
	Payload       *schema         `json:"payload"`
}

func buildContract(root string) (contract, error) {
	src, err := readSource(filepath.Join(root, "events"))
	if err != nil {
		return contract{}, err
	}
	var c contract
	if c.Envelope, err = src.buildRootSchema(reflect.TypeFor[events.Envelope]()); err != nil {
		return contract{}, err
	}
	for _, d := range events.Registry() {
		payload, err := src.buildRootSchema(d.Type)
		if err != nil {
			return contract{}, err
		}
		c.Events = append(c.Events, event{
			Name: d.Name, Version: d.Version, Producer: d.Producer, Key: d.Key, AggregateType: d.AggregateType,
			Inbound: d.Inbound, Restricted: d.Restricted, Topics: kafka.GetTopics(d), Payload: payload,
		})
	}
	return c, nil
}

func (c contract) listSchemas() []*schema {
	schemas := []*schema{c.Envelope}
	for _, e := range c.Events {
		schemas = append(schemas, e.Payload)
	}
	return schemas
}

// ByTopic lists the events that each Kafka topic carries.
func (c contract) ByTopic() map[kafka.Topic][]event {
	eventsByTopic := map[kafka.Topic][]event{}
	for _, e := range c.Events {
		for _, topic := range e.Topics {
			eventsByTopic[topic] = append(eventsByTopic[topic], e)
		}
	}
	return eventsByTopic
}

// Bare reports whether the event's Kafka record holds the payload without its envelope.
func (e event) Bare() bool { return e.Topics[0] == kafka.TopicPayouts }
