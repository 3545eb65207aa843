package api

import (
	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/refund"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/domain/warranty"
	"github.com/reckon-ledger/reckon/internal/sagaclient"
	"github.com/reckon-ledger/reckon/workflows"
)

type warrantyFilter struct {
	Status     warranty.Status `json:"status,omitzero"`
	CustomerID ident.ID        `json:"customer_id,omitzero"`
	PackageID  ident.ID        `json:"package_id,omitzero"`
	OrderID    ident.ID        `json:"order_id,omitzero"`
	Currency   money.Currency  `json:"currency,omitzero"`
	db.Paging
}

type claimFilter struct {
	Status             warranty.ClaimStatus `json:"status,omitzero"`
	Type               warranty.ClaimType   `json:"type,omitzero"`
	CustomerWarrantyID ident.ID             `json:"customer_warranty_id,omitzero"`
	CustomerID         ident.ID             `json:"customer_id,omitzero"`
	OrderID            ident.ID             `json:"order_id,omitzero"`
	AgentID            ident.ID             `json:"agent_id,omitzero"`
	db.Paging
}

type recognitionFilter struct {
	Status warranty.RunStatus `json:"status,omitzero"`
	db.Paging
}

func (a *API) registerWarrantyRoutes() {
	const group routeGroup = "Warranties"

	packages := a.Store.WarrantyPackages()
	registerCreate(a, group.post("/warranty-packages", "createWarrantyPackage", "Put a warranty package on sale"),
		sagaclient.NewCreator(a.Starter, workflows.OfferPackages, packages.Find))
	registerList[currencyFilter](a, group.get("/warranty-packages", "listWarrantyPackages", "List warranty packages"), packages)
	registerGet(a, group.get("/warranty-packages/{package_id}", "getWarrantyPackage", "Read a warranty package"), packages)

	warranties := a.Store.Warranties()
	registerCreate(a, group.post("/warranties", "createWarranty", "Sell a package to a customer").withCaptureClaims(), sagaclient.NewCreator(a.Starter, workflows.SellWarranties, warranties.Find))
	registerList[warrantyFilter](a, group.get("/warranties", "listWarranties", "List warranties"), warranties)
	registerGet(a, group.get("/warranties/{customer_warranty_id}", "getWarranty", "Read a warranty and its schedule"), warranties)
	registerCommand[refund.WarrantyCancellation](a, group.post("/warranties/{customer_warranty_id}/cancel", "cancelWarranty", "Cancel a warranty, and refund what it hasn't earned"), warranties)

	const claim = "/warranty-claims/{warranty_claim_id}"
	claims := a.Store.Claims()
	registerCreate(a, group.post("/warranty-claims", "createWarrantyClaim", "Open a claim"), sagaclient.NewCreator[warranty.ClaimRequest](a.Starter, nil, claims.Find))
	registerList[claimFilter](a, group.get("/warranty-claims", "listWarrantyClaims", "List claims"), claims)
	registerGet(a, group.get(claim, "getWarrantyClaim", "Read a claim"), claims)
	registerCommand[warranty.ClaimApproval](a, group.post(claim+"/approve", "approveWarrantyClaim", "Approve a repair").withScopes(tenant.ScopeOps), claims)
	registerCommand[warranty.ClaimRejection](a, group.post(claim+"/reject", "rejectWarrantyClaim", "Reject a repair").withScopes(tenant.ScopeOps), claims)
	registerCommand[warranty.ClaimCompletion](a, group.post(claim+"/complete", "completeWarrantyClaim", "Report that the work is done"), claims)
	registerCommand[warranty.ClaimCancellation](a, group.post(claim+"/cancel", "cancelWarrantyClaim", "Cancel an open claim"), claims)
	registerCommand[warranty.ClaimReversal](a, group.post(claim+"/reverse", "reverseWarrantyClaim", "Reverse a completion, so that the claim can be completed again").withScopes(tenant.ScopeOps), claims)

	recognitions := a.Store.RecognitionRuns()
	registerCreate(a, group.post("/recognition-runs", "createRecognitionRun", "Recognise every month that ended in or before a period"),
		sagaclient.NewCreator(a.Starter, workflows.RequestRecognition, recognitions.Find))
	registerList[recognitionFilter](a, group.get("/recognition-runs", "listRecognitionRuns", "List recognition runs"), recognitions)
	registerGet(a, group.get("/recognition-runs/{period}", "getRecognitionRun", "Read a period's recognition run"), recognitions)
}
