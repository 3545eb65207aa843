package main

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/domain/validate"
)

type keyCommand struct {
	Create keyCreateCommand `cmd:"" help:"Print a new API key. It can't be shown again."`
	List   keyListCommand   `cmd:"" help:"List a tenant's keys."`
	Revoke keyRevokeCommand `cmd:"" help:"End a key."`
}

type keyCreateCommand struct {
	Scopes []tenant.Scope `required:"" enum:"read,write,payouts.approve,payouts.manage,ops,admin" help:"Any of ${enum}."`
	tenantFlags
	databaseFlags
	outputFlags
}

func (c *keyCreateCommand) Run(ctx context.Context) error {
	return c.withMigratedStore(ctx, func(store *db.Store) error {
		owner, err := c.resolveTenant(ctx, store)
		if err != nil {
			return err
		}
		issued, err := store.CreateKey(ctx, owner.TenantID, c.Scopes)
		if err != nil {
			return err
		}
		return c.printKey(issued)
	})
}

func (o outputFlags) printKey(issued db.IssuedKey) error {
	return o.printResult(issued, func(w io.Writer) {
		fmt.Fprintf(w, "tenant_id  %s\nkey_id     %s\nscopes     %s\napi_key    %s\n", issued.TenantID, issued.KeyID, formatScopes(issued.Key), issued.Secret)
	})
}

func formatScopes(key tenant.Key) string { return strings.Join(validate.ToStrings(key.Scopes...), ",") }

type keyListCommand struct {
	tenantFlags
	databaseFlags
	outputFlags
}

func (c *keyListCommand) Run(ctx context.Context) error {
	return c.withMigratedStore(ctx, func(store *db.Store) error {
		owner, err := c.resolveTenant(ctx, store)
		if err != nil {
			return err
		}
		keys, err := store.ListKeys(ctx, owner.TenantID)
		if err != nil {
			return err
		}
		return c.printResult(keys, func(w io.Writer) {
			for _, key := range keys {
				state := "active "
				if !key.RevokedAt.IsZero() {
					state = "revoked"
				}
				fmt.Fprintf(w, "%s  %s  %s  %s\n", key.KeyID, key.CreatedAt.Format(time.DateOnly), state, formatScopes(key))
			}
		})
	})
}

type keyRevokeCommand struct {
	KeyID uuid.UUID `arg:"" help:"The key's id, as list shows it."`
	databaseFlags
	outputFlags
}

func (c *keyRevokeCommand) Run(ctx context.Context) error {
	return c.withMigratedStore(ctx, func(store *db.Store) error {
		key, err := store.RevokeKey(ctx, c.KeyID)
		if err != nil {
			return err
		}
		time.Sleep(tenant.KeyCacheTTL) // so that no server still trusts the key when this returns
		return c.printResult(key, func(w io.Writer) { fmt.Fprintf(w, "Key %s is revoked.\n", key.KeyID) })
	})
}
