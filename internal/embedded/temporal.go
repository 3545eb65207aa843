package embedded

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/server/common/cluster"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/log"
	"go.temporal.io/server/common/membership/static"
	"go.temporal.io/server/common/metrics"
	"go.temporal.io/server/common/primitives"
	"go.temporal.io/server/temporal"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/reckon-ledger/reckon/internal/embedded/daemon"
)

const (
	clusterName = "active"
	// workflowRetention is how long the history of a closed workflow execution is kept.
	workflowRetention = 7 * 24 * time.Hour
	// startTimeout limits the start of the server's services, which Temporal sets to twice MaxJoinDuration.
	// After a crash they compete with the backlog of tasks, and on a busy host exceed the default of 15 seconds.
	startTimeout = 2 * time.Minute
)

func (s *Stack) startTemporal(ctx context.Context, o Options, p ports) error {
	logger, err := s.openTemporalLog(o)
	if err != nil {
		return err
	}
	persistence, err := prepareStores(ctx, s.DatabaseURL, logger)
	if err != nil {
		return err
	}
	cfg := newServerConfig(p.frontend, persistence)
	// Static membership avoids gossip, and the wait for a killed server's members to expire.
	members := map[primitives.ServiceName]static.Hosts{}
	for service, port := range map[primitives.ServiceName]daemon.Port{
		primitives.FrontendService: p.frontend,
		primitives.HistoryService:  p.history,
		primitives.MatchingService: p.matching,
		primitives.WorkerService:   p.worker,
	} {
		members[service] = static.SingleLocalHost(port.Address())
		cfg.Services[string(service)] = config.Service{RPC: config.RPC{GRPCPort: int(port), BindOnIP: daemon.Loopback}}
	}

	dynamic := new(dynamicConfig)
	server, err := temporal.NewServer(
		temporal.WithConfig(cfg),
		temporal.ForServices(temporal.DefaultServices),
		temporal.WithStaticHosts(members),
		temporal.WithLogger(logger),
		temporal.WithCustomMetricsHandler(metrics.NoopMetricsHandler),
		temporal.WithDynamicConfigClient(dynamic),
		temporal.WithChainedFrontendGrpcInterceptors(dynamic.interceptAddSearchAttributes),
	)
	if err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return err
	}
	s.onStop(server.Stop)
	s.TemporalAddress = p.frontend.Address()
	return ensureNamespace(ctx, s.TemporalAddress, o.TemporalNamespace)
}

func newServerConfig(frontend daemon.Port, persistence config.Persistence) *config.Config {
	return &config.Config{
		Global:      config.Global{Membership: config.Membership{BroadcastAddress: daemon.Loopback, MaxJoinDuration: startTimeout / 2}},
		Persistence: persistence,
		Services:    map[string]config.Service{},
		ClusterMetadata: &cluster.Config{
			FailoverVersionIncrement: 10,
			MasterClusterName:        clusterName,
			CurrentClusterName:       clusterName,
			ClusterInformation: map[string]cluster.ClusterInformation{
				clusterName: {Enabled: true, InitialFailoverVersion: 1, RPCAddress: frontend.Address()},
			},
		},
		DCRedirectionPolicy: config.DCRedirectionPolicy{Policy: "noop"},
		PublicClient:        config.PublicClient{HostPort: frontend.Address()},
	}
}

// openTemporalLog writes the server's warnings to a file, sampled so that an outage can't fill the disk. A fatal error
// exits the process, so it is also written to o.Log.
func (s *Stack) openTemporalLog(o Options) (log.Logger, error) {
	file, err := os.OpenFile(filepath.Join(getTemporalDir(o), "log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	s.onStop(file.Close)
	toFile := zapcore.NewCore(zapcore.NewJSONEncoder(log.DefaultZapEncoderConfig), file, zap.WarnLevel)
	const repeatsPerMinute = 5
	return log.NewZapLogger(zap.New(
		zapcore.NewTee(
			zapcore.NewSamplerWithOptions(toFile, time.Minute, repeatsPerMinute, 0),
			o.Log.WithOptions(zap.IncreaseLevel(zap.FatalLevel)).Core(),
		),
		// Some of the server's goroutines still log after the file is closed.
		zap.ErrorOutput(zapcore.AddSync(io.Discard)),
	)), nil
}

// ensureNamespace creates namespace if it is missing, and waits until workflow executions can be described in it.
func ensureNamespace(ctx context.Context, address, namespace string) error {
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	if err != nil {
		return err
	}
	defer conn.Close()
	service := workflowservice.NewWorkflowServiceClient(conn)

	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	_, err = service.RegisterNamespace(ctx, &workflowservice.RegisterNamespaceRequest{
		Namespace:                        namespace,
		WorkflowExecutionRetentionPeriod: durationpb.New(workflowRetention),
	}, grpc.WaitForReady(true))
	if err != nil && status.Code(err) != codes.AlreadyExists {
		return fmt.Errorf("create namespace %q: %w", namespace, err)
	}

	return waitUntilReady(ctx, func(ctx context.Context) error {
		// Only the history service returns NotFound for a workflow execution.
		_, err := service.DescribeWorkflowExecution(ctx, &workflowservice.DescribeWorkflowExecutionRequest{
			Namespace: namespace,
			Execution: &common.WorkflowExecution{WorkflowId: "readiness-probe"},
		})
		if _, missing := errors.AsType[*serviceerror.NotFound](serviceerror.FromStatus(status.Convert(err))); missing {
			return nil
		}
		return err
	})
}
