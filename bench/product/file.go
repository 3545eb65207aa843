package product

import (
	"encoding/csv"
	"io"
	"strconv"
)

// WriteOrders writes orders of the standard workload as a file to import.
func (r *Reckon) WriteOrders(to io.Writer, count int) error {
	c := r.newClient(0)
	rows := [][]string{{"order_id", "method", "amount_minor", "currency", "customer_id", "agent_id", "gateway_ref"}}
	for range count {
		o, ref := c.mixedOrder(), ""
		if o.method.captured {
			ref = o.id
		}
		rows = append(rows, []string{o.id, o.method.name, strconv.FormatInt(o.amount, 10), currency, customerID(o.customer), "bench-agent-" + strconv.Itoa(o.agent), ref})
	}
	return csv.NewWriter(to).WriteAll(rows)
}
