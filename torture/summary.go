package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/reckon-ledger/reckon/torture/audit"
)

// shown is how many findings of one rule are printed. The folder has them all.
const shown = 3

func (r *run) summarize() {
	e := &r.evidence
	kinds, outcomes := map[string]int{}, map[string]int{}
	var slowest time.Duration
	for _, call := range e.Calls {
		if call.Batched {
			kinds["items of /settlement-batches"]++
		} else {
			kinds[string(call.Op)]++
		}
		switch {
		case call.Status == 0:
			outcomes["never answered"]++
		case !call.Acknowledged():
			outcomes["refused"]++
		case call.Doubt:
			outcomes["acknowledged after a retry"]++
		default:
			outcomes["acknowledged at once"]++
		}
		slowest = max(slowest, call.Took)
	}
	r.table("operations, not counting retries or reads", kinds)
	r.table(fmt.Sprintf("outcomes, the slowest in %.1f s", slowest.Seconds()), outcomes)
	r.table("faults", r.struck)
	fmt.Fprintf(r.out, "\nAudited %d entries, %d refunds by the gateway, %d events, %d webhook requests and %d Kafka records.\n",
		len(e.Entries), len(e.Refunds), len(e.Events), len(e.Webhook), len(e.Kafka))

	byRule := map[audit.Rule][]string{}
	for _, finding := range r.findings {
		byRule[finding.Rule] = append(byRule[finding.Rule], finding.Detail)
	}
	for _, rule := range slices.Sorted(maps.Keys(byRule)) {
		details := byRule[rule]
		fmt.Fprintf(r.out, "\nFOUND %d: %s\n", len(details), rule)
		for _, detail := range details[:min(len(details), shown)] {
			fmt.Fprintf(r.out, "  %.2000s\n", detail)
		}
	}
}

func (r *run) table(title string, counts map[string]int) {
	total := 0
	for _, count := range counts {
		total += count
	}
	fmt.Fprintf(r.out, "\n%7d  %s\n", total, title)
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(r.out, "%7d    %s\n", counts[name], name)
	}
}

// save puts the findings and the clients' record beside the logs.
func (r *run) save() error {
	var findings, calls bytes.Buffer
	for _, finding := range r.findings {
		fmt.Fprintf(&findings, "%s: %s\n", finding.Rule, finding.Detail)
	}
	if r.load != nil {
		for _, call := range r.load.Calls() {
			if err := json.NewEncoder(&calls).Encode(call); err != nil {
				return err
			}
		}
	}
	return errors.Join(
		os.WriteFile(filepath.Join(r.dir, "findings.txt"), findings.Bytes(), 0o600),
		os.WriteFile(filepath.Join(r.dir, "calls.jsonl"), calls.Bytes(), 0o600))
}
