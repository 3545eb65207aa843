package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/audit"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

var errMismatch = errors.New("the books don't match")

type verifyCommand struct {
	Tenant string `help:"The id or name of the one tenant to check. By default, all." placeholder:"ID"`
	DryRun bool   `help:"Write nothing: no reconciliation, alert or hold. It then works on a read-only database."`
	databaseFlags
	outputFlags
}

type verifyResult struct {
	Clean   bool             `json:"clean"`
	Tenants []tenantFindings `json:"tenants"`
}

type tenantFindings struct {
	TenantID uuid.UUID  `json:"tenant_id"`
	Name     ident.Text `json:"name"`
	audit.Findings
}

func (c *verifyCommand) Run(ctx context.Context) error {
	return c.withMigratedStore(ctx, func(store *db.Store) error {
		tenants, err := c.listTenants(ctx, store)
		if err != nil {
			return err
		}
		result := verifyResult{Clean: true}
		for _, owner := range tenants {
			findings, err := c.verifyTenant(ctx, store, owner.TenantID)
			if err != nil {
				return fmt.Errorf("tenant %s: %w", owner.TenantID, err)
			}
			result.Clean = result.Clean && findings.MismatchCount == 0
			result.Tenants = append(result.Tenants, tenantFindings{TenantID: owner.TenantID, Name: owner.Name, Findings: findings})
		}
		if err := c.printResult(result, result.writeText); err != nil || result.Clean {
			return err
		}
		return errMismatch
	})
}

func (c *verifyCommand) listTenants(ctx context.Context, store *db.Store) ([]tenant.Tenant, error) {
	if c.Tenant == "" {
		return store.ListTenants(ctx)
	}
	owner, err := tenantFlags{Tenant: c.Tenant}.resolveTenant(ctx, store)
	if err != nil {
		return nil, err
	}
	return []tenant.Tenant{*owner}, nil
}

func (c *verifyCommand) verifyTenant(ctx context.Context, store *db.Store, tenantID uuid.UUID) (audit.Findings, error) {
	if c.DryRun {
		return store.Audit(ctx, tenantID)
	}
	recorded, err := store.Reconcile(ctx, tenantID)
	if err != nil {
		return audit.Findings{}, err
	}
	return recorded.Findings, nil
}

func (v verifyResult) writeText(w io.Writer) {
	if len(v.Tenants) == 0 {
		fmt.Fprintln(w, "There are no tenants.")
	}
	for _, findings := range v.Tenants {
		status := "clean"
		if findings.MismatchCount > 0 {
			status = fmt.Sprintf("MISMATCHES: %d", findings.MismatchCount)
		}
		fmt.Fprintf(w, "%s  %q  %s\n", findings.TenantID, findings.Name, status)
		if findings.Chain.Seal > 0 {
			fmt.Fprintf(w, "  entries in the chain: %d, up to seal %d, %s\n", findings.SealedEntries, findings.Chain.Seal, findings.Chain.Hash)
		}
		for _, m := range findings.Mismatches {
			fmt.Fprintf(w, "  %s\n", m)
			if len(m.JournalEntryIDs) > 0 {
				fmt.Fprintf(w, "    its entries: %s\n", strings.Join(uuid.UUIDs(m.JournalEntryIDs).Strings(), " "))
			}
		}
		if findings.IsTruncated() {
			fmt.Fprintf(w, "  and %d more\n", findings.MismatchCount-audit.MaxMismatches)
		}
		if findings.Format1Count > 0 {
			fmt.Fprintf(w, "  date errors that format 1 posted, which hold no earnings: %d\n", findings.Format1Count)
		}
		for _, m := range findings.Format1Findings {
			fmt.Fprintf(w, "    %s\n", m)
		}
	}
}
