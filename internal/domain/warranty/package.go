package warranty

import (
	"fmt"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

const (
	maxMonths = 60
	maxQuota  = 1000
)

// Months is how long a warranty lasts, or how often it is serviced.
type Months int

// Validate checks the limit.
func (m Months) Validate() error {
	if m < 1 || m > maxMonths {
		return fmt.Errorf("must be from 1 to %d", maxMonths)
	}
	return nil
}

// Quota is a number of claims.
type Quota int

// Validate checks the limit.
func (q Quota) Validate() error {
	if q < 0 || q > maxQuota {
		return fmt.Errorf("must be from 0 to %d", maxQuota)
	}
	return nil
}

// Quotas is how many claims of each type a warranty allows.
type Quotas struct {
	Maintenance Quota `json:"maintenance,omitempty" example:"2"`
	Repair      Quota `json:"repair,omitempty" example:"1"`
}

func (q *Quotas) getQuota(claim ClaimType) *Quota {
	if claim == Maintenance {
		return &q.Maintenance
	}
	return &q.Repair
}

// Terms are a package's price, duration and quotas. They are immutable.
type Terms struct {
	PackageID              ident.ID       `json:"package_id" example:"care-12"`
	Name                   ident.Text     `json:"name" example:"Home care, one year"`
	PriceMinor             money.Minor    `json:"price_minor" example:"1200000" doc:"The price, with VAT."`
	Currency               money.Currency `json:"currency"`
	Months                 Months         `json:"months" example:"12" minimum:"1" maximum:"60"`
	Quotas                 *Quotas        `json:"quotas"`
	MaintenanceEveryMonths Months         `json:"maintenance_every_months,omitzero" example:"6" minimum:"1" maximum:"60" doc:"Left out, no maintenance is announced."`
}

// Saga returns the saga name of warranty packages.
func (Terms) Saga() saga.Name { return "warranty-package" }

// Key returns the package's ID.
func (t Terms) Key() ident.ID { return t.PackageID }

// Package is a warranty on sale.
type Package struct {
	Terms
	books.AuditFields
}

// CreatePackage creates a package with the given terms.
func CreatePackage(uow *books.UnitOfWork, terms Terms) *Package {
	pkg := &Package{Terms: terms}
	uow.Create(pkg)
	return pkg
}
