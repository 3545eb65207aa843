package books

import "errors"

// ErrInvariantViolation marks a decision that violated a ledger invariant. It indicates a bug in Reckon, not an
// invalid request, and is not retryable.
var ErrInvariantViolation = errors.New("ledger invariant violation")

type committedError struct{ error }

func (e committedError) Unwrap() error { return e.error }

// CommitWithError wraps a rejection so that the decision's writes are still committed.
func CommitWithError(rejection error) error { return committedError{rejection} }

// ShouldRollback reports whether the writes of a decision that returned err must be discarded.
func ShouldRollback(err error) bool {
	_, isCommitted := errors.AsType[committedError](err)
	return err != nil && !isCommitted
}

// RunDecision calls decide and, if it fails, rolls back its writes without affecting the transaction's other
// decisions. It can't restore a loaded entity, so decide must validate before it mutates one that other decisions may
// read.
func (uow *UnitOfWork) RunDecision(decide func() error) error {
	snapshot := *uow
	err := decide()
	if uow.postErr != nil {
		err = uow.postErr
	}
	if ShouldRollback(err) {
		for i := len(snapshot.Entries); i < len(uow.Entries); i++ {
			uow.applyToBalances(&uow.Entries[i], -1)
		}
		*uow = snapshot
	}
	return err
}

// IsValid reports whether every Post of the current decision has succeeded.
func (uow *UnitOfWork) IsValid() bool { return uow.postErr == nil }
