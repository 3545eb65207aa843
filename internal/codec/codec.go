// Package codec encrypts the data that Reckon stores in Temporal: inputs, results and failure messages. IDs and search
// attributes are not encrypted.
package codec

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"
	"google.golang.org/protobuf/proto"
)

const (
	keyBytes          = 32
	encodingEncrypted = "binary/encrypted"

	metadataKeyID = "encryption-key-id"
	// metadataWorkflowID identifies the payload's workflow. It is authenticated as associated data, so it can't be modified.
	metadataWorkflowID = "reckon-workflow-id"
)

// NewKey returns a random base64 key for New.
func NewKey() string {
	key := make([]byte, keyBytes)
	_, _ = rand.Read(key) // never fails
	return base64.StdEncoding.EncodeToString(key)
}

// Codec encrypts payloads with AES-256-GCM, and supports key rotation.
type Codec struct {
	activeKeyID string
	ciphers     map[string]cipher.AEAD
	workflowID  string
}

// New returns a Codec that encrypts with keys[0] and decrypts with any of keys.
func New(keys []string) (*Codec, error) {
	c := &Codec{ciphers: map[string]cipher.AEAD{}}
	for i, text := range keys {
		key, err := base64.StdEncoding.DecodeString(text)
		if err != nil || len(key) != keyBytes {
			return nil, fmt.Errorf("payload key %d must be %d random bytes in base64, as from `openssl rand -base64 %[2]d`", i+1, keyBytes)
		}
		block, err := aes.NewCipher(key)
		if err != nil {
			return nil, err
		}
		fingerprint := sha256.Sum256(key)
		id := hex.EncodeToString(fingerprint[:6])
		if c.ciphers[id], err = cipher.NewGCMWithRandomNonce(block); err != nil {
			return nil, err
		}
		if i == 0 {
			c.activeKeyID = id
		}
	}
	return c, nil
}

// NewConverters returns the data and failure converters with which a Temporal client uses c.
func (c *Codec) NewConverters() (converter.DataConverter, converter.FailureConverter) {
	data := converter.NewCodecDataConverter(converter.GetDefaultDataConverter(), c)
	return data, temporal.NewDefaultFailureConverter(temporal.DefaultFailureConverterOptions{DataConverter: data, EncodeCommonAttributes: true})
}

// WithSerializationContext is called by the SDK to bind the codec to a workflow ID.
func (c *Codec) WithSerializationContext(context converter.SerializationContext) converter.PayloadCodec {
	switch scope := context.(type) {
	case converter.WorkflowSerializationContext:
		return c.withWorkflowID(scope.WorkflowID)
	case converter.ActivitySerializationContext:
		return c.withWorkflowID(scope.WorkflowID)
	default:
		return c
	}
}

func (c *Codec) withWorkflowID(workflowID string) *Codec {
	return &Codec{activeKeyID: c.activeKeyID, ciphers: c.ciphers, workflowID: workflowID}
}

// Encode encrypts payloads.
func (c *Codec) Encode(payloads []*commonpb.Payload) ([]*commonpb.Payload, error) {
	return mapPayloads(payloads, func(plaintext *commonpb.Payload) (*commonpb.Payload, error) {
		data, err := proto.Marshal(plaintext)
		owner := []byte(c.workflowID)
		return &commonpb.Payload{
			Metadata: map[string][]byte{converter.MetadataEncoding: []byte(encodingEncrypted), metadataKeyID: []byte(c.activeKeyID), metadataWorkflowID: owner},
			Data:     c.ciphers[c.activeKeyID].Seal(nil, nil, data, owner),
		}, err
	})
}

// Decode decrypts payloads. Unencrypted ones pass through, so that encryption can be enabled while workflow executions are open.
func (c *Codec) Decode(payloads []*commonpb.Payload) ([]*commonpb.Payload, error) {
	return mapPayloads(payloads, c.decryptPayload)
}

func (c *Codec) decryptPayload(payload *commonpb.Payload) (*commonpb.Payload, error) {
	metadata := payload.GetMetadata()
	if string(metadata[converter.MetadataEncoding]) != encodingEncrypted {
		return payload, nil
	}
	key, known := c.ciphers[string(metadata[metadataKeyID])]
	if !known {
		return nil, fmt.Errorf("a payload needs the key with fingerprint %q, which --payload-keys lacks", metadata[metadataKeyID])
	}
	data, err := key.Open(nil, nil, payload.GetData(), metadata[metadataWorkflowID])
	if err != nil {
		return nil, errors.New("payload authentication failed: its data or workflow ID was modified")
	}
	plaintext := &commonpb.Payload{}
	return plaintext, proto.Unmarshal(data, plaintext)
}

func mapPayloads(payloads []*commonpb.Payload, transform func(*commonpb.Payload) (*commonpb.Payload, error)) ([]*commonpb.Payload, error) {
	converted := make([]*commonpb.Payload, len(payloads))
	for i, payload := range payloads {
		var err error
		if converted[i], err = transform(payload); err != nil {
			return nil, err
		}
	}
	return converted, nil
}
