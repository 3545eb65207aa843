package saga

import (
	"bytes"
	"encoding/json"
)

// During a rolling upgrade a newer API can send a field that this worker doesn't know. Decoding then fails, and the request
// is retried, so that it is never posted without that field.

type (
	plainBatch[R Request]      Batch[R]
	plainCommandRequest[C any] CommandRequest[C]
)

// UnmarshalJSON rejects unknown fields.
func (g *Batch[R]) UnmarshalJSON(data []byte) error { return decodeStrictly(data, (*plainBatch[R])(g)) }

// UnmarshalJSON rejects unknown fields.
func (c *CommandRequest[C]) UnmarshalJSON(data []byte) error {
	return decodeStrictly(data, (*plainCommandRequest[C])(c))
}

func decodeStrictly[T any](data []byte, target *T) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(target)
}
