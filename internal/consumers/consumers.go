// Package consumers contains Reckon's built-in event consumers. Each registers itself in its own file.
package consumers

import (
	"go.uber.org/zap"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/dispatch"
	"github.com/reckon-ledger/reckon/internal/sagaclient"
)

// Services holds the consumers' dependencies.
type Services struct {
	Store      *db.Store
	SagaClient *sagaclient.Client
	Log        *zap.Logger
}

var builders []func(Services) dispatch.Consumer

func registerConsumer(build func(Services) dispatch.Consumer) { builders = append(builders, build) }

// BuildAll returns the built-in consumers.
func BuildAll(services Services) []dispatch.Consumer {
	all := make([]dispatch.Consumer, len(builders))
	for i, build := range builders {
		all[i] = build(services)
	}
	return all
}
