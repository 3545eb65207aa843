package api

import (
	"github.com/reckon-ledger/reckon/internal/domain/payout"
	"github.com/reckon-ledger/reckon/internal/tablewriter"
)

// writeBankRows repeats the order's status on every row, so that a draft's file is not paid by mistake.
func writeBankRows(w *tablewriter.Writer, order *payout.Order) {
	w.WriteHeader("number", "status", "payout_order_item_id", "recipient_id", "amount", "currency", "amount_minor")
	for _, item := range order.Items {
		status := order.Status
		if !item.ReturnedAt.IsZero() {
			status = "returned"
		}
		w.WriteRow(tablewriter.Plain(order.Number), tablewriter.Plain(status), tablewriter.Plain(item.PayoutOrderItemID.String()), tablewriter.Text(item.RecipientID),
			tablewriter.Amount(item.AmountMinor, order.Currency), tablewriter.Plain(order.Currency), tablewriter.Int(item.AmountMinor))
	}
}
