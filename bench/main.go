// Bench measures Reckon beside its alternatives, in one run and on the same servers,
// holds the ratios against their targets, and verifies the books afterwards.
//
// To add a row, write its workload in package product and list it in rows.go.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/reckon-ledger/reckon/bench/load"
)

const (
	minDuration = time.Second
	maxDuration = time.Hour
	maxPace     = 20_000
)

type options struct {
	binary   string
	envFile  string
	only     string
	duration time.Duration
	pace     int
	json     bool
}

func main() {
	log.SetFlags(0)
	var o options
	flag.StringVar(&o.binary, "reckon", "../bin/reckon", "the reckon `binary` to start")
	flag.StringVar(&o.envFile, "env", "", "join the running \"reckon up\" that wrote this env `file`; its tenant keeps the made-up orders")
	flag.StringVar(&o.only, "only", "", "run only these `rows`, and those they are held against: "+strings.Join(rowNames(allRows()), ","))
	flag.DurationVar(&o.duration, "duration", 8*time.Second, "how long each row is measured")
	flag.IntVar(&o.pace, "rate", 1000, "settlements a second in the row steady, which runs only if --only names it")
	flag.BoolVar(&o.json, "json", false, "print JSON")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("bench: unexpected argument %q; name rows with --only", flag.Arg(0))
	}

	// A closed terminal or pipe must also end the run by way of its cleanup.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	signal.Ignore(syscall.SIGPIPE)
	err := o.run(ctx)
	stop()
	if err != nil {
		log.Fatalf("bench: %v", err)
	}
}

func (o options) run(ctx context.Context) error {
	if o.duration < minDuration || o.duration > maxDuration {
		return fmt.Errorf("--duration must be from %s to %s", minDuration, maxDuration)
	}
	if o.pace < 1 || o.pace > maxPace {
		return fmt.Errorf("--rate must be from 1 to %d", maxPace)
	}
	names := strings.Fields(strings.ReplaceAll(o.only, ",", " "))
	if len(names) == 0 {
		names = rowNames(defaultRows())
	}
	rows, err := schedule(names)
	if err != nil {
		return err
	}

	measureAndPrint := func(on *stack) error {
		on.binary, on.pace = o.binary, o.pace
		found, err := measureRows(ctx, on, rows, o.duration)
		if err != nil {
			return err
		}
		return o.print(found)
	}
	if o.envFile == "" {
		log.Print("starting reckon up")
		return withUp(ctx, o.binary, measureAndPrint)
	}
	on, err := join(o.envFile)
	if err != nil {
		return err
	}
	return measureAndPrint(on)
}

// measureRows goes on after a row that fails, and reports it as a fault.
func measureRows(ctx context.Context, on *stack, rows []row, duration time.Duration) (report, error) {
	hardware, err := describeMachine(ctx, on)
	if err != nil {
		return report{}, err
	}
	found := report{Machine: hardware, SecondsPerRow: duration.Seconds()}

	measured := map[string]load.Figures{}
	for i, r := range rows {
		log.Printf("[%d/%d] %s", i+1, len(rows), r.name)
		figures, err := r.measure(ctx, on, duration)
		if ctx.Err() != nil {
			return report{}, context.Cause(ctx)
		}
		if err != nil {
			found.Faults = append(found.Faults, fmt.Sprintf("%s: %v", r.name, err))
		} else {
			measured[r.name] = figures
		}
		if figures.Failed > 0 {
			found.Faults = append(found.Faults, fmt.Sprintf("%s: %d failed, the first with: %s", r.name, figures.Failed, figures.FirstFailure))
		}
		found.Rows = append(found.Rows, result{Name: r.name, About: r.about, Figures: figures})
		for _, t := range r.targets {
			found.Targets = append(found.Targets, t.judge(r.name, measured))
		}
	}

	if on.reckon.Loaded() {
		err := on.reckon.VerifyBooks(ctx)
		if found.BooksVerified = err == nil; err != nil {
			found.Faults = append(found.Faults, fmt.Sprintf("the books: %v", err))
		}
		log.Print("reckon verify")
		if found.ReconciledIn, err = on.timeVerify(ctx, on.reckon); err != nil {
			found.Faults = append(found.Faults, err.Error())
		}
	}
	return found, nil
}

func (o options) print(found report) (err error) {
	text := found.text()
	if o.json {
		if text, err = found.json(); err != nil {
			return err
		}
	}
	if _, err := os.Stdout.WriteString(text); err != nil {
		return err
	}
	if len(found.Faults) > 0 {
		return errors.New("the run had faults")
	}
	return nil
}
