// Package temporalutil names and describes Reckon's workflows in Temporal, so that Ops can find the workflow of any entity.
package temporalutil

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/google/uuid"
	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

// The search attributes. They hold IDs only, never amounts.
var (
	TenantAttribute = temporal.NewSearchAttributeKeyKeyword("ReckonTenant")
	SagaAttribute   = temporal.NewSearchAttributeKeyKeyword("ReckonSaga")
	OrderAttribute  = temporal.NewSearchAttributeKeyKeyword("ReckonOrder")
)

// batchPrefix replaces the entity's ID in the ID of a workflow that creates several entities.
const batchPrefix = "group-of-"

// Temporal is a client of one namespace, with the task queue of Reckon's workflows.
type Temporal struct {
	client.Client
	Namespace string
	TaskQueue string
}

// ParseWorkflowID is the inverse of saga.Ref.WorkflowID. It reports false for a workflow that is not an entity's own.
func ParseWorkflowID(workflowID string) (saga.Ref, bool) {
	parts := strings.Split(workflowID, "/")
	if len(parts) != 3 {
		return saga.Ref{}, false
	}
	tenantID, err := uuid.Parse(parts[1])
	return saga.Ref{Saga: saga.Name(parts[0]), TenantID: tenantID, ID: ident.ID(parts[2])}, err == nil
}

// IsBatchWorkflow reports whether a workflow creates several entities.
func IsBatchWorkflow(workflowID string) bool {
	return strings.Contains(workflowID, "/"+batchPrefix) && strings.Count(workflowID, "/") > 2
}

// BuildEntityOptions returns the start options of an entity's own workflow. A start fails if that workflow is already running.
func (t Temporal) BuildEntityOptions(ref saga.Ref, orderID ident.ID) client.StartWorkflowOptions {
	options := t.BuildOptions(ref.WorkflowID(), fmt.Sprintf("%s `%s`", ref.Saga, ref.ID), ref, orderID)
	options.WorkflowExecutionErrorWhenAlreadyStarted = true
	return options
}

// BuildBatchOptions returns the start options of the workflow that creates a batch. Its ID ends with the
// first request's, so that a repeated start finds the first execution.
func BuildBatchOptions[R saga.Request](t Temporal, batch saga.Batch[R]) client.StartWorkflowOptions {
	first, itemCount := batch.Requests[0].Items[0], 0
	for _, request := range batch.Requests {
		itemCount += len(request.Items)
	}
	ref := saga.Ref{Saga: first.Saga(), TenantID: batch.TenantID, ID: first.Key()}
	summary, orderID := fmt.Sprintf("create %s `%s`", ref.Saga, ref.ID), saga.GetOrderID(first)
	if itemCount > 1 {
		ref.ID, summary, orderID = ident.ID(batchPrefix+strconv.Itoa(itemCount)), fmt.Sprintf("create %d of %s", itemCount, ref.Saga), ""
	}
	options := t.BuildOptions(ref.WorkflowID()+"/"+batch.GetRequestID().String(), summary, ref, orderID)
	options.WorkflowIDReusePolicy = enumspb.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE
	return options
}

// BuildOptions returns start options with a summary and search attributes. The start is eager if the process has a worker.
func (t Temporal) BuildOptions(workflowID, summary string, ref saga.Ref, orderID ident.ID) client.StartWorkflowOptions {
	attributes := []temporal.SearchAttributeUpdate{TenantAttribute.ValueSet(ref.TenantID.String()), SagaAttribute.ValueSet(string(ref.Saga))}
	if orderID != "" {
		attributes = append(attributes, OrderAttribute.ValueSet(string(orderID)))
	}
	return client.StartWorkflowOptions{
		ID: workflowID, TaskQueue: t.TaskQueue, EnableEagerStart: true,
		StaticSummary: summary, TypedSearchAttributes: temporal.NewSearchAttributes(attributes...),
	}
}
