// Command reckon is the money engine of a services marketplace.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/go-json-experiment/json"
	"github.com/willabides/kongplete"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

// version is set by make. It defaults to the module version in the build info.
var version string

type commands struct {
	Up      upCommand      `cmd:"" help:"Run all of Reckon, with its own PostgreSQL, Redis and Temporal."`
	Demo    demoCommand    `cmd:"" help:"Run as up does, and play a marketplace day through the API."`
	Serve   serveCommand   `cmd:"" help:"Run Reckon on outside PostgreSQL, Redis and Temporal."`
	Migrate migrateCommand `cmd:"" help:"Bring the database's schema up to date."`
	Tenant  tenantCommand  `cmd:"" help:"Create and list tenants."`
	Key     keyCommand     `cmd:"" help:"Create, list and revoke API keys."`
	Verify  verifyCommand  `cmd:"" help:"Reconcile the books, and exit 1 on a mismatch."`
	Export  exportCommand  `cmd:"" help:"Write the key's tenant's journal to standard output."`
	Import  importCommand  `cmd:"" help:"Send a file through the API."`

	Events      eventsCommand      `cmd:"" help:"Follow events."`
	DeadLetters deadLettersCommand `cmd:"" help:"List and replay the events that consumers gave up on."`

	Completion completionCommand `cmd:"" help:"Print a script that completes commands and flags in a shell."`
	Settings   settingsCommand   `cmd:"" hidden:"" help:"Write the manual's page of settings."`

	LogLevel zapcore.Level    `help:"One of debug, info, warn and error." default:"info"`
	Version  kong.VersionFlag `help:"Print the version." env:"-"`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C exits immediately

	if build, hasBuildInfo := debug.ReadBuildInfo(); hasBuildInfo && version == "" {
		version = build.Main.Version
	}
	var cli commands
	parser := kong.Must(&cli, kong.Name("reckon"), kong.Description("The money engine of a services marketplace."),
		kong.DefaultEnvars("RECKON"), kong.Vars{"version": version}, kong.BindTo(ctx, (*context.Context)(nil)),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}))
	kongplete.Complete(parser)
	parsed, err := parser.Parse(os.Args[1:])
	parser.FatalIfErrorf(err)
	parser.FatalIfErrorf(parsed.Run(newLogger(cli.LogLevel)))
}

// newLogger writes JSON lines to standard error, sampled so that an outage can't flood the log.
func newLogger(level zapcore.Level) *zap.Logger {
	config := zap.NewProductionConfig()
	config.Level.SetLevel(level)
	config.DisableStacktrace, config.DisableCaller = true, true
	config.EncoderConfig.EncodeTime = zapcore.RFC3339TimeEncoder
	return zap.Must(config.Build())
}

// outputFlags is embedded by each command that prints a result.
type outputFlags struct {
	JSON bool `help:"Print JSON."`
}

// printResult prints result as JSON if --json is set, and otherwise calls writeText.
func (o outputFlags) printResult(result any, writeText func(io.Writer)) error {
	if !o.JSON {
		writeText(os.Stdout)
		return nil
	}
	encoded, err := json.Marshal(result)
	if err == nil {
		_, err = fmt.Printf("%s\n", encoded)
	}
	return err
}
