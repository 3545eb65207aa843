// Package api implements Reckon's HTTP interface: routes, authorization and the OpenAPI
// description. It reads from the store, and moves money only by starting sagas.
package api

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"
	"go.uber.org/zap"
	"golang.org/x/sync/semaphore"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/httpclient"
	"github.com/reckon-ledger/reckon/internal/ratelimit"
	"github.com/reckon-ledger/reckon/internal/sagaclient"
	"github.com/reckon-ledger/reckon/internal/telemetry"
)

// Services holds the dependencies of the routes.
type Services struct {
	Store    *db.Store
	Starter  *sagaclient.Client
	Outbound *httpclient.Client
	Limiter  *ratelimit.Limiter
	Tracer   telemetry.Tracer
	Log      *zap.Logger
	// Ready returns nil while the process can accept requests that move money.
	Ready func() error
}

// API serves every route.
type API struct {
	Services
	engine *gin.Engine
	spec   *huma.OpenAPI
	keys   keyCache
	scopes map[string][]tenant.Scope // by operation ID
	limits requestLimits

	downloads downloadLimits
}

func init() { gin.SetMode(gin.ReleaseMode) }

// New registers the routes. With a zero Services, the result can still be used for Spec.
func New(services Services) *API {
	a := &API{Services: services, engine: gin.New(), spec: newSpec(), limits: newRequestLimits()}
	a.keys.unknownKeyLookups = semaphore.NewWeighted(maxUnknownKeyLookups)
	a.downloads = newDownloadLimits()
	a.scopes = map[string][]tenant.Scope{}
	a.engine.HandleMethodNotAllowed = true
	a.engine.RedirectTrailingSlash = false
	a.engine.NoRoute(a.newErrorHandler(problem.New(http.StatusNotFound, problem.CodeNotFound, "there is no such route; /docs lists them")))
	a.engine.NoMethod(a.newErrorHandler(problem.New(http.StatusMethodNotAllowed, "method_not_allowed", "the route doesn't take this method")))

	a.registerSettlementRoutes()
	a.registerStepRoutes()
	a.registerFundsRoutes()
	a.registerRefundRoutes()
	a.registerEarningRoutes()
	a.registerPayoutRoutes()
	a.registerWarrantyRoutes()
	a.registerLedgerRoutes()
	a.registerReportRoutes()
	a.registerBooksRoutes()
	a.registerExportRoutes()
	a.registerEventRoutes()
	a.registerDeliveryRoutes()
	a.registerSubscriptionRoutes()
	a.registerInboundRoutes()
	a.registerViewRoutes()
	a.registerPolicyRoutes()

	refineSchemas(a.spec)
	a.registerPublicRoutes()
	return a
}

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) { a.engine.ServeHTTP(w, r) }
