package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

type tenantCommand struct {
	Create tenantCreateCommand `cmd:"" help:"Open a tenant's books, and print an API key with every scope."`
	List   tenantListCommand   `cmd:"" help:"List the tenants."`
}

type tenantCreateCommand struct {
	Name          ident.Text  `arg:"" help:"The tenant's name."`
	TimeZone      tenant.Zone `required:"" help:"The IANA zone of its days and months. It can't be changed."`
	VATBPS        money.BPS   `required:"" name:"vat-bps" help:"VAT in basis points: 800 is 8%."`
	CommissionBPS money.BPS   `required:"" help:"The platform's commission in basis points."`
	databaseFlags
	outputFlags
}

func (c *tenantCreateCommand) Run(ctx context.Context) error {
	return c.withMigratedStore(ctx, func(store *db.Store) error {
		issued, err := store.CreateTenant(ctx, tenant.Tenant{Name: c.Name, TimeZone: c.TimeZone, Policy: tenant.NewPolicy(c.VATBPS, c.CommissionBPS)})
		if err != nil {
			return err
		}
		return c.printKey(issued)
	})
}

type tenantListCommand struct {
	databaseFlags
	outputFlags
}

func (c *tenantListCommand) Run(ctx context.Context) error {
	return c.withMigratedStore(ctx, func(store *db.Store) error {
		tenants, err := store.ListTenants(ctx)
		if err != nil {
			return err
		}
		return c.printResult(tenants, func(w io.Writer) {
			for _, candidate := range tenants {
				fmt.Fprintf(w, "%s  %s  %q\n", candidate.TenantID, candidate.TimeZone, candidate.Name)
			}
		})
	})
}

// tenantFlags is embedded by each command that operates on one tenant.
type tenantFlags struct {
	Tenant string `help:"The tenant's id or name. By default, that of --api-key, or the only one." placeholder:"ID"`
	APIKey string `help:"A key of the tenant, if --tenant is not given." placeholder:"KEY"`
}

func (c tenantFlags) resolveTenant(ctx context.Context, store *db.Store) (*tenant.Tenant, error) {
	if c.Tenant == "" && c.APIKey != "" {
		key, err := store.Authenticate(ctx, c.APIKey)
		if errors.Is(err, db.ErrUnknownKey) {
			return nil, errors.New("--api-key is unknown or revoked: name the tenant with --tenant")
		}
		if err != nil {
			return nil, err
		}
		return store.GetTenant(ctx, key.TenantID)
	}
	tenants, err := store.ListTenants(ctx)
	if err != nil {
		return nil, err
	}
	for _, candidate := range tenants {
		if c.Tenant == candidate.TenantID.String() || c.Tenant == string(candidate.Name) || c.Tenant == "" && len(tenants) == 1 {
			return &candidate, nil
		}
	}
	return nil, fmt.Errorf("--tenant must name one of the %d tenants that `reckon tenant list` shows", len(tenants))
}
