package events

import (
	"time"

	"github.com/google/uuid"
)

// ClaimType is the quota that a warranty claim draws on.
type ClaimType string

// The types of claim.
const (
	ClaimMaintenance ClaimType = "maintenance"
	ClaimRepair      ClaimType = "repair"
)

// WarrantyPackagePurchased says that a warranty package was paid for and is active.
type WarrantyPackagePurchased struct {
	CustomerWarrantyID string `json:"customer_warranty_id"`
	PackageID          string `json:"package_id"`
	CustomerID         string `json:"customer_id"`
	PackageName        string `json:"package_name"`
	OrderID            string `json:"order_id"`
	PriceMinor         int64  `json:"price_minor"`
	Currency           string `json:"currency"`
	Months             int    `json:"months"`
	StartsOn           string `json:"starts_on" format:"date"`
	// The last day that is covered.
	EndsOn      string    `json:"ends_on" format:"date"`
	PurchasedAt time.Time `json:"purchased_at"`
}

func (WarrantyPackagePurchased) EventName() Name       { return NameWarrantyPackagePurchased }
func (e WarrantyPackagePurchased) OrderingKey() string { return e.CustomerWarrantyID }
func (e WarrantyPackagePurchased) AggregateID() string { return e.CustomerWarrantyID }

// WarrantyPackageExpired says that a warranty's last month has ended.
type WarrantyPackageExpired struct {
	CustomerWarrantyID string    `json:"customer_warranty_id"`
	PackageID          string    `json:"package_id"`
	CustomerID         string    `json:"customer_id"`
	PackageName        string    `json:"package_name"`
	EndsOn             string    `json:"ends_on" format:"date"`
	ExpiredAt          time.Time `json:"expired_at"`
}

func (WarrantyPackageExpired) EventName() Name       { return NameWarrantyPackageExpired }
func (e WarrantyPackageExpired) OrderingKey() string { return e.CustomerWarrantyID }
func (e WarrantyPackageExpired) AggregateID() string { return e.CustomerWarrantyID }

// MaintenanceScheduled says that a warranty's maintenance is due.
type MaintenanceScheduled struct {
	CustomerWarrantyID string    `json:"customer_warranty_id"`
	PackageID          string    `json:"package_id"`
	CustomerID         string    `json:"customer_id"`
	PackageName        string    `json:"package_name"`
	DueOn              string    `json:"due_on" format:"date"`
	ScheduledAt        time.Time `json:"scheduled_at"`
}

func (MaintenanceScheduled) EventName() Name       { return NameMaintenanceScheduled }
func (e MaintenanceScheduled) OrderingKey() string { return e.CustomerWarrantyID }
func (e MaintenanceScheduled) AggregateID() string { return e.CustomerWarrantyID }

// WarrantyRevenueRecognized says that part of a warranty's deferred revenue was earned.
type WarrantyRevenueRecognized struct {
	CustomerWarrantyID string `json:"customer_warranty_id"`
	// The calendar month in which it was earned, such as 2027-01.
	Period      string `json:"period"`
	AmountMinor int64  `json:"amount_minor"`
	Currency    string `json:"currency"`
	// What is still deferred afterwards.
	DeferredMinor int64 `json:"deferred_minor"`
	// Null when the amount is zero, so that nothing was posted.
	JournalEntryID *uuid.UUID `json:"journal_entry_id"`
	RecognizedAt   time.Time  `json:"recognized_at"`
}

func (WarrantyRevenueRecognized) EventName() Name       { return NameWarrantyRevenueRecognized }
func (e WarrantyRevenueRecognized) OrderingKey() string { return e.CustomerWarrantyID }
func (e WarrantyRevenueRecognized) AggregateID() string { return e.CustomerWarrantyID }

// WarrantyRevenueReversed says that a cancellation moved recognised revenue back to deferred revenue.
type WarrantyRevenueReversed struct {
	CustomerWarrantyID string `json:"customer_warranty_id"`
	// The calendar month whose revenue falls, such as 2027-01.
	Period      string `json:"period"`
	AmountMinor int64  `json:"amount_minor"`
	Currency    string `json:"currency"`
	// What is deferred afterwards.
	DeferredMinor  int64     `json:"deferred_minor"`
	JournalEntryID uuid.UUID `json:"journal_entry_id"`
	ReversedAt     time.Time `json:"reversed_at"`
}

func (WarrantyRevenueReversed) EventName() Name       { return NameWarrantyRevenueReversed }
func (e WarrantyRevenueReversed) OrderingKey() string { return e.CustomerWarrantyID }
func (e WarrantyRevenueReversed) AggregateID() string { return e.CustomerWarrantyID }

// WarrantyClaimOpened says that a claim was opened and took one from its quota.
type WarrantyClaimOpened struct {
	WarrantyClaimID    string    `json:"warranty_claim_id"`
	CustomerWarrantyID string    `json:"customer_warranty_id"`
	CustomerID         string    `json:"customer_id"`
	AgentID            *string   `json:"agent_id"`
	Type               ClaimType `json:"type"`
	// Whether it waits for Ops.
	NeedsApproval bool      `json:"needs_approval"`
	OpenedAt      time.Time `json:"opened_at"`
}

func (WarrantyClaimOpened) EventName() Name       { return NameWarrantyClaimOpened }
func (e WarrantyClaimOpened) OrderingKey() string { return e.WarrantyClaimID }
func (e WarrantyClaimOpened) AggregateID() string { return e.WarrantyClaimID }

// WarrantyClaimApproved says that a claim was approved.
type WarrantyClaimApproved struct {
	WarrantyClaimID    string    `json:"warranty_claim_id"`
	CustomerWarrantyID string    `json:"customer_warranty_id"`
	CustomerID         string    `json:"customer_id"`
	AgentID            *string   `json:"agent_id"`
	Type               ClaimType `json:"type"`
	// The free order that does the work.
	OrderID    string    `json:"order_id"`
	ApprovedAt time.Time `json:"approved_at"`
}

func (WarrantyClaimApproved) EventName() Name       { return NameWarrantyClaimApproved }
func (e WarrantyClaimApproved) OrderingKey() string { return e.WarrantyClaimID }
func (e WarrantyClaimApproved) AggregateID() string { return e.WarrantyClaimID }
