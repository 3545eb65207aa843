package api

import (
	"net/http"

	"github.com/gin-gonic/gin"
	swagger "github.com/swaggest/swgui/v5emb"
)

type healthStatus struct {
	Status string `json:"status"`
}

// registerPublicRoutes registers the routes that need no API key. They expose no tenant data.
func (a *API) registerPublicRoutes() {
	a.engine.GET("/healthz", func(g *gin.Context) { a.writeResponse(g, "application/json", healthStatus{"alive"}) })
	a.engine.GET("/readyz", func(g *gin.Context) {
		if err := a.Ready(); err != nil {
			a.writeError(g, err)
			return
		}
		a.writeResponse(g, "application/json", healthStatus{"ready"})
	})
	a.engine.GET("/openapi.json", func(g *gin.Context) { g.JSON(http.StatusOK, a.spec) })

	docs := gin.WrapH(swagger.New("Reckon API", "/openapi.json", "/docs/")) // its assets are embedded
	a.engine.GET("/docs", docs)
	a.engine.GET("/docs/*file", docs)
}
