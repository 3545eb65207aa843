package temporalutil

import (
	"context"
	"errors"
	"fmt"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/temporal"
)

// AddSearchAttributes registers those that the namespace lacks. Temporal Cloud
// doesn't let a client do so; there they are added by hand, and this does nothing.
func (t Temporal) AddSearchAttributes(ctx context.Context) error {
	known, err := t.OperatorService().ListSearchAttributes(ctx, &operatorservice.ListSearchAttributesRequest{Namespace: t.Namespace})
	if _, denied := errors.AsType[*serviceerror.PermissionDenied](err); denied {
		return nil
	}
	if err != nil {
		return fmt.Errorf("list search attributes: %w", err)
	}
	missing := map[string]enumspb.IndexedValueType{}
	for _, key := range []temporal.SearchAttributeKeyKeyword{TenantAttribute, SagaAttribute, OrderAttribute} {
		if _, exists := known.GetCustomAttributes()[key.GetName()]; !exists {
			missing[key.GetName()] = key.GetValueType()
		}
	}
	if len(missing) == 0 {
		return nil
	}
	request := &operatorservice.AddSearchAttributesRequest{Namespace: t.Namespace, SearchAttributes: missing}
	if _, err := t.OperatorService().AddSearchAttributes(ctx, request); err != nil {
		return fmt.Errorf("add search attributes: %w", err)
	}
	return nil
}
