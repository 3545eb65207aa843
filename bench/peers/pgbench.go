package peers

import (
	"context"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"github.com/reckon-ledger/reckon/bench/load"
)

const (
	pgbenchClients = 8
	// pgbenchTimeout is the time allowed beyond the duration, loading the tables included.
	pgbenchTimeout = 2 * time.Minute
)

var pgbenchRate = regexp.MustCompile(`(?m)^tps = ([0-9.]+)`)

// Pgbench measures T, the yardstick for this machine: TPC-B at scale 10.
// It keeps the better of two runs, since one that is disturbed would flatter every row.
func Pgbench(ctx context.Context, on *Scratch, duration time.Duration) (load.Figures, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*duration+pgbenchTimeout)
	defer cancel()

	if _, err := on.pgbench(ctx, "-i", "-q", "-s", "10"); err != nil {
		return load.Figures{}, err
	}
	return load.Fastest([]int{pgbenchClients, pgbenchClients}, func(clients int) (load.Figures, error) { return on.runPgbench(ctx, clients, duration) })
}

func (s *Scratch) runPgbench(ctx context.Context, clients int, duration time.Duration) (load.Figures, error) {
	seconds := strconv.Itoa(int(math.Ceil(duration.Seconds())))
	output, err := s.pgbench(ctx, "-M", "prepared", "-c", strconv.Itoa(clients), "-j", "2", "-T", seconds)
	if err != nil {
		return load.Figures{}, err
	}
	match := pgbenchRate.FindStringSubmatch(output)
	if match == nil {
		return load.Figures{}, fmt.Errorf("pgbench printed no rate: %s", output)
	}
	rate, err := strconv.ParseFloat(match[1], 64)
	return load.Figures{Clients: clients, Rate: rate}, err
}

func (s *Scratch) pgbench(ctx context.Context, args ...string) (string, error) {
	program, err := s.findPgbench(ctx)
	if err != nil {
		return "", err
	}
	config := s.pool.Config().ConnConfig
	cmd := exec.CommandContext(ctx, program, args...)
	// In the environment, the password stays out of the process list.
	cmd.Env = append(cmd.Environ(),
		"PGHOST="+config.Host, "PGPORT="+strconv.Itoa(int(config.Port)),
		"PGUSER="+config.User, "PGPASSWORD="+config.Password, "PGDATABASE="+config.Database)
	output, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("pgbench: %w: %s", err, output)
	}
	return string(output), nil
}

// findPgbench also looks beside the server, as many packages leave that folder out of PATH.
func (s *Scratch) findPgbench(ctx context.Context) (string, error) {
	if program, err := exec.LookPath("pgbench"); err == nil {
		return program, nil
	}
	var folder string
	if err := s.pool.QueryRow(ctx, `SELECT setting FROM pg_config WHERE name = 'BINDIR'`).Scan(&folder); err != nil {
		return "", fmt.Errorf("pgbench is not on PATH, nor did the server say where it is: %w", err)
	}
	return filepath.Join(folder, "pgbench"), nil
}
