package main

import (
	"context"
	"errors"

	"go.uber.org/zap"

	"github.com/reckon-ledger/reckon/internal/app"
)

type serveCommand struct{ app.Config }

func (c *serveCommand) Validate() error {
	if c.DatabaseURL == "" || c.TemporalAddress == "" {
		return errors.New("--database-url and --temporal-address are required; `reckon up` brings its own")
	}
	return nil
}

func (c *serveCommand) Run(ctx context.Context, log *zap.Logger) error {
	defer allocateBallast(serveBallastBytes)()
	application, err := app.Start(ctx, c.Config, log)
	if err != nil {
		return err
	}
	defer application.Stop()
	log.Info("serving", zap.String("url", application.URL), zap.String("version", version))
	<-ctx.Done()
	log.Info("stopping")
	return nil
}
