package client

import "net/http"

// validator is a request body that the client checks before sending.
type validator interface{ validate() error }

// validate rejects a nil RecipientIDs, which JSON omits and the server would read as all recipients.
func (r PayoutOrderRequest) validate() error {
	if len(r.RecipientIDs) > 0 || r.AllRecipients {
		return nil
	}
	return &Problem{
		Status: http.StatusUnprocessableEntity, Code: CodeInvalidField, Field: "recipient_ids",
		Detail: "RecipientIDs is empty: pass at least one ID, or set AllRecipients to pay everyone",
	}
}
