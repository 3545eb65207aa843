package embedded

import (
	"context"
	"sync/atomic"
	"time"

	"go.temporal.io/api/operatorservice/v1"
	dc "go.temporal.io/server/common/dynamicconfig"
	"google.golang.org/grpc"
)

const (
	// unlimitedRate disables a rate limit. Reckon's API bounds the load, and a throttled call is only retried.
	unlimitedRate = 1_000_000

	namespaceRefreshInterval = time.Second
	// cacheBypassDuration exceeds the time to the next refresh of every service's namespace cache.
	cacheBypassDuration = 3 * namespaceRefreshInterval
)

// staticOverrides tunes the server for one node with few cores. Eager start, update-with-start, and activity pause and
// reset are enabled by default.
var staticOverrides = dc.StaticClient{
	dc.EnableServerVersionCheck.Key():       newConstrainedValue(false),
	dc.WorkflowIdReuseMinimalInterval.Key(): newConstrainedValue(time.Duration(0)),
	dc.NamespaceCacheRefreshInterval.Key():  newConstrainedValue(namespaceRefreshInterval),

	// Partitions spread a queue over hosts. On one host they only add forwarding.
	dc.MatchingNumTaskqueueReadPartitions.Key():  newConstrainedValue(1),
	dc.MatchingNumTaskqueueWritePartitions.Key(): newConstrainedValue(1),
	dc.ShardIOConcurrency.Key():                  newConstrainedValue(mainStore.maxConnections),

	// Callers wait for transfer tasks, so they are polled at a high rate. Visibility tasks are processed in batches.
	dc.TransferProcessorMaxPollRPS.Key():   newConstrainedValue(500),
	dc.VisibilityProcessorMaxPollRPS.Key(): newConstrainedValue(5),
	dc.VisibilityTaskBatchSize.Key():       newConstrainedValue(500),

	dc.TransferProcessorSchedulerWorkerCount.Key():   newConstrainedValue(64),
	dc.TimerProcessorSchedulerWorkerCount.Key():      newConstrainedValue(32),
	dc.VisibilityProcessorSchedulerWorkerCount.Key(): newConstrainedValue(visibilityStore.maxConnections),

	// With the defaults, closed workflow executions would use gigabytes of cache.
	dc.HistoryCacheHostLevelMaxSize.Key():     newConstrainedValue(4096),
	dc.EventsCacheMaxSizeBytes.Key():          newConstrainedValue(8 << 20),
	dc.EventsHostLevelCacheMaxSizeBytes.Key(): newConstrainedValue(8 << 20),

	dc.FrontendRPS.Key():                                         newConstrainedValue(unlimitedRate),
	dc.FrontendMaxNamespaceRPSPerInstance.Key():                  newConstrainedValue(unlimitedRate),
	dc.FrontendMaxNamespaceVisibilityRPSPerInstance.Key():        newConstrainedValue(unlimitedRate),
	dc.FrontendMaxConcurrentLongRunningRequestsPerInstance.Key(): newConstrainedValue(unlimitedRate),
	dc.FrontendPersistenceMaxQPS.Key():                           newConstrainedValue(unlimitedRate),
	dc.HistoryRPS.Key():                                          newConstrainedValue(unlimitedRate),
	dc.HistoryPersistenceMaxQPS.Key():                            newConstrainedValue(unlimitedRate),
	dc.MatchingRPS.Key():                                         newConstrainedValue(unlimitedRate),
	dc.MatchingPersistenceMaxQPS.Key():                           newConstrainedValue(unlimitedRate),

	// Background jobs that Reckon doesn't need.
	dc.TaskQueueScannerEnabled.Key():       newConstrainedValue(false),
	dc.HistoryScannerEnabled.Key():         newConstrainedValue(false),
	dc.EnableParentClosePolicyWorker.Key(): newConstrainedValue(false),
}

var enabledValue = newConstrainedValue(true)

// newConstrainedValue wraps value once. The server caches by address, so an unwrapped value would be wrapped and
// converted on every read.
func newConstrainedValue[T bool | int | time.Duration](value T) []dc.ConstrainedValue {
	return []dc.ConstrainedValue{{Value: value}}
}

// dynamicConfig serves staticOverrides. It also bypasses the search attribute cache for cacheBypassDuration after
// attributes are added, so that they work immediately. A permanent bypass would add several queries to every workflow
// execution.
type dynamicConfig struct {
	bypassUntil atomic.Pointer[time.Time]
}

// GetValue implements dynamicconfig.Client.
func (s *dynamicConfig) GetValue(key dc.Key) []dc.ConstrainedValue {
	if key == dc.ForceSearchAttributesCacheRefreshOnRead.Key() {
		if until := s.bypassUntil.Load(); until != nil && time.Now().Before(*until) {
			return enabledValue
		}
	}
	return staticOverrides.GetValue(key)
}

func (s *dynamicConfig) interceptAddSearchAttributes(
	ctx context.Context, request any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler,
) (any, error) {
	response, err := handle(ctx, request)
	if _, added := request.(*operatorservice.AddSearchAttributesRequest); added && err == nil {
		s.bypassUntil.Store(new(time.Now().Add(cacheBypassDuration)))
	}
	return response, err
}
