package db_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/testenv"
)

// sealFixture is a tenant with no background sealer, and a superuser connection with triggers disabled.
type sealFixture struct {
	t          testing.TB
	store      *db.Store
	superuser  *pgx.Conn
	tenantID   uuid.UUID
	orderCount int
}

func newSealFixture(t testing.TB) *sealFixture {
	url := testenv.CreateDatabase(t)
	store, err := db.Open(t.Context(), url, time.Now)
	require.NoError(t, err)
	t.Cleanup(store.Close)
	key, err := store.CreateTenant(t.Context(), tenant.Tenant{Name: "t", TimeZone: "UTC", Policy: tenant.NewPolicy(800, 1500)})
	require.NoError(t, err)
	fixture := &sealFixture{t: t, store: store, superuser: testenv.Connect(t, url), tenantID: key.TenantID}
	fixture.execSQL("SET session_replication_role = replica")
	return fixture
}

// settleOrders settles count orders (o1, o2, …), distributed over 1,000 agents.
func (f *sealFixture) settleOrders(count int) { f.settleOrdersAt(make([]time.Time, count)...) }

// settleOrdersAt settles one order per timestamp. The zero time means now.
func (f *sealFixture) settleOrdersAt(timestamps ...time.Time) {
	items := make([]settlement.Request, len(timestamps))
	for i := range items {
		f.orderCount++
		id := ident.ID(fmt.Sprint("o", f.orderCount))
		items[i] = settlement.Request{
			OrderID: id, AmountMinor: 99_999, Currency: "VND", CustomerID: "c1", AgentID: ident.ID(fmt.Sprint("a", f.orderCount%1000)),
			Payment:    settlement.Payment{Method: settlement.Gateway, GatewayRef: id},
			OccurredAt: calendar.Timestamp(timestamps[i]),
		}
	}
	_, err := f.store.Settle(f.t.Context(), saga.Batch[settlement.Request]{
		TenantID: f.tenantID, Requests: []saga.BatchRequest[settlement.Request]{{Origin: books.Origin{RequestID: uuid.New()}, Items: items}},
	})
	require.NoError(f.t, err)
}

func (f *sealFixture) sealEntries() {
	_, err := f.store.SealEntries(f.t.Context())
	require.NoError(f.t, err)
}

func (f *sealFixture) execSQL(sql string) {
	_, err := f.superuser.Exec(f.t.Context(), sql)
	require.NoError(f.t, err)
}

func (f *sealFixture) reconcile() (mismatches []string) {
	result, err := f.store.Reconcile(f.t.Context(), f.tenantID)
	require.NoError(f.t, err)
	for _, m := range result.Mismatches {
		mismatches = append(mismatches, m.String())
	}
	return mismatches
}

func TestReconcileReportsDeletedUnsealedEntry(t *testing.T) {
	t.Parallel()
	fixture := newSealFixture(t)
	fixture.settleOrders(3)
	order, err := fixture.store.Settlements().Get(t.Context(), fixture.tenantID, "o2")
	require.NoError(t, err)
	assert.Empty(t, fixture.reconcile())

	fixture.execSQL("CREATE TEMP TABLE backup AS SELECT * FROM journal_entries WHERE order_id = 'o2'; DELETE FROM journal_entries WHERE order_id = 'o2'")
	for range 3 {
		assert.Contains(t, fixture.reconcile(), fmt.Sprintf("journal_entry %s was removed from the journal before it was sealed", order.JournalEntryID))
		fixture.sealEntries()
	}

	fixture.execSQL("INSERT INTO journal_entries SELECT * FROM backup")
	fixture.sealEntries()
	assert.Empty(t, fixture.reconcile())
}

func TestAuditReportsModifiedUnsealedEntry(t *testing.T) {
	t.Parallel()
	fixture := newSealFixture(t)
	fixture.settleOrders(1)
	order, err := fixture.store.Settlements().Get(t.Context(), fixture.tenantID, "o1")
	require.NoError(t, err)

	fixture.execSQL("UPDATE journal_entries SET accounts = array_replace(accounts, 'revenue_commission', 'cash_bank')")
	fixture.sealEntries()

	findings, err := fixture.store.Audit(t.Context(), fixture.tenantID)
	require.NoError(t, err)
	require.Len(t, findings.Mismatches, 1)
	assert.Equal(t, "settlement o1 disagrees with the ledger on cash_bank, revenue_commission", findings.Mismatches[0].String())
	assert.Equal(t, []uuid.UUID{order.JournalEntryID}, findings.Mismatches[0].JournalEntryIDs)
}

func TestListOwnerBalancesSkipsZeroAndIncludesUnsealed(t *testing.T) {
	t.Parallel()
	fixture := newSealFixture(t)
	fixture.settleOrders(95)
	fixture.sealEntries()
	fixture.execSQL("UPDATE month_totals SET debit_minor = credit_minor WHERE owner_id NOT IN ('', 'a1', 'a50', 'a51', 'a9')")
	fixture.settleOrders(1)

	var owners []ident.ID
	for cursor := new(""); cursor != nil; {
		page, err := fixture.store.ListOwnerBalances(t.Context(), fixture.tenantID, db.Snapshot{Currency: "VND"}, "agent_payable", db.Paging{Cursor: *cursor, Limit: new(2)})
		require.NoError(t, err)
		for _, balance := range page.Items {
			owners = append(owners, balance.OwnerID)
		}
		cursor = page.NextCursor
	}
	assert.Equal(t, []ident.ID{"a1", "a50", "a51", "a9", "a96"}, owners)
}

func TestReconcileDetectsRewrittenChain(t *testing.T) {
	t.Parallel()
	fixture := newSealFixture(t)
	fixture.settleOrders(2)
	fixture.sealEntries()
	assert.Empty(t, fixture.reconcile())

	fixture.execSQL(`UPDATE journal_entries SET recorded_at = recorded_at - interval '1 day';
		INSERT INTO unsealed_entries (tenant_id, entry_ids) SELECT tenant_id, entry_ids FROM seals;
		TRUNCATE seals, account_totals, month_totals, day_parts`)
	assert.Equal(t, []string{"seal 1 was in the chain at an earlier reconciliation, and is gone"}, fixture.reconcile())

	fixture.sealEntries()
	assert.Equal(t, []string{"seal 1 had another hash at an earlier reconciliation: the chain was rewritten"}, fixture.reconcile())
}

func TestSealEntriesIsolatesTenantFailure(t *testing.T) {
	t.Parallel()
	fixture := newSealFixture(t)
	fixture.settleOrders(1)
	failingTenantID := fixture.tenantID
	fixture.execSQL(fmt.Sprintf("ALTER TABLE seals ADD CHECK (tenant_id <> '%s')", failingTenantID))
	for range 8 { // so that some tenants are sealed after the failing one
		key, err := fixture.store.CreateTenant(t.Context(), tenant.Tenant{Name: ident.Text(testenv.GenerateName()), TimeZone: "UTC", Policy: tenant.NewPolicy(800, 1500)})
		require.NoError(t, err)
		fixture.tenantID = key.TenantID
		fixture.settleOrders(1)
	}

	_, err := fixture.store.SealEntries(t.Context())

	require.ErrorContains(t, err, failingTenantID.String())
	var sealCount int
	require.NoError(t, fixture.superuser.QueryRow(t.Context(), "SELECT count(*) FROM seals").Scan(&sealCount))
	assert.Equal(t, 8, sealCount)
}
