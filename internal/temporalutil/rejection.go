package temporalutil

import (
	"errors"
	"fmt"

	"go.temporal.io/sdk/temporal"

	"github.com/reckon-ledger/reckon/internal/domain/problem"
)

// rejectionErrorType is the type of the application error that carries a problem.
const rejectionErrorType = "Rejected"

// NewRejectionError returns the error with which an update fails, so that whoever sent it sees the reason in the Temporal UI.
func NewRejectionError(rejection *problem.Problem) error {
	return temporal.NewNonRetryableApplicationError(fmt.Sprintf("%s: %s", rejection.Code, rejection.Detail), rejectionErrorType, nil, rejection)
}

// ParseRejectionError returns the problem that NewRejectionError put in an error, or nil if err is anything else.
func ParseRejectionError(err error) *problem.Problem {
	var rejection *problem.Problem
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok && failure.Type() == rejectionErrorType && failure.Details(&rejection) == nil {
		return rejection
	}
	return nil
}
