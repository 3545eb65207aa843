// Command torture runs every saga against a real installation while faults strike it, and then
// audits the books. It exits 1 on any finding. docs/guarantees.md describes it.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/signal"
	"syscall"
	_ "time/tzdata" // the tenants' zones, on a machine that has none

	"github.com/alecthomas/kong"
)

type options struct {
	Reckon     string `help:"The binary to test." default:"bin/reckon" type:"existingfile"`
	Seed       uint64 `help:"Decides the requests and the faults, though not their timing. By default, a random one."`
	Operations int    `help:"The least number of operations. Each item of a batch is one." default:"100000"`
	Faults     int    `help:"The number of faults." default:"200"`
	Keep       bool   `help:"Keep the folder of logs and data even if nothing is found."`
}

func (o *options) Validate() error {
	if o.Operations < 1 || o.Faults < 0 {
		return errors.New("--operations must be at least 1, and --faults at least 0")
	}
	return nil
}

func main() {
	var o options
	parsed := kong.Parse(&o, kong.Name("torture"), kong.Description("Run every saga under faults, and audit the books."))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := torture(ctx, o, os.Stdout)
	stop()
	parsed.FatalIfErrorf(err)
}

// torture returns an error unless the run was whole and nothing was found.
func torture(ctx context.Context, o options, out io.Writer) error {
	if o.Seed == 0 {
		o.Seed = 1 + rand.Uint64N(1e9)
	}
	dir, err := os.MkdirTemp("", "reckon-torture-")
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Seed %d, at least %d operations, %d faults. Logs are in %s\n", o.Seed, o.Operations, o.Faults, dir)
	r := &run{options: o, dir: dir, out: out}
	err = r.play(ctx)
	if ctx.Err() != nil {
		return fmt.Errorf("interrupted; %s is kept", dir)
	}
	r.summarize()
	if err == nil && len(r.findings) > 0 {
		err = fmt.Errorf("%d findings", len(r.findings))
	}
	if err == nil {
		fmt.Fprintf(out, "\nSeed %d: nothing lost, doubled or stuck.\n", o.Seed)
		if !o.Keep {
			return os.RemoveAll(dir)
		}
	}
	if saving := r.save(); saving != nil {
		fmt.Fprintln(out, "The evidence could not be saved:", saving)
	}
	if err != nil {
		return fmt.Errorf("seed %d: %w; the evidence is in %s", o.Seed, err, dir)
	}
	return nil
}
