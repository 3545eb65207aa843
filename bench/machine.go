package main

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/reckon-ledger/reckon/bench/load"
)

const memoryPoll = 100 * time.Millisecond

// machine describes the hardware. The processor's name and the memory come from /proc,
// and are left out where there is none.
type machine struct {
	Processor string  `json:"processor,omitempty"`
	Cores     int     `json:"cores"`
	MemoryMB  float64 `json:"memory_mb,omitempty"`
	Platform  string  `json:"platform"`
	Database  string  `json:"database"`
}

func describeMachine(ctx context.Context, on *stack) (machine, error) {
	database, err := on.servers.Describe(ctx)
	return machine{
		Processor: procField("/proc/cpuinfo", "model name"),
		Cores:     runtime.NumCPU(),
		MemoryMB:  procMegabytes("/proc/meminfo", "MemTotal"),
		Platform:  runtime.GOOS + "/" + runtime.GOARCH + ", " + runtime.Version(),
		Database:  database,
	}, err
}

// peakMemory covers Reckon and the Temporal server inside it, the peers' load on that
// server included, but not PostgreSQL or Redis. It measures nothing of a joined `up`.
func peakMemory(_ context.Context, on *stack, _ time.Duration) (load.Figures, error) {
	if on.up == nil {
		return load.Figures{}, nil
	}
	return load.Figures{PeakMB: on.up.peakMB()}, nil
}

// watchingMemory adds the most that `reckon up` had resident during one row.
func watchingMemory(watched measure) measure {
	return func(ctx context.Context, on *stack, duration time.Duration) (load.Figures, error) {
		done, highest := make(chan struct{}), make(chan float64)
		go func() {
			for peak := 0.0; ; {
				peak = max(peak, on.up.residentMB())
				select {
				case <-done:
					highest <- peak
					return
				case <-time.After(memoryPoll):
				}
			}
		}()
		figures, err := watched(ctx, on, duration)
		close(done)
		figures.PeakMB = <-highest
		return figures, err
	}
}

func (p *process) peakMB() float64     { return p.megabytes("VmHWM") }
func (p *process) residentMB() float64 { return p.megabytes("VmRSS") }

// megabytes is zero for an `up` that was joined, and so has no process here.
func (p *process) megabytes(field string) float64 {
	if p == nil {
		return 0
	}
	return procMegabytes(fmt.Sprintf("/proc/%d/status", p.command.Process.Pid), field)
}

func procField(path, name string) string {
	text, _ := os.ReadFile(path)
	match := regexp.MustCompile(`(?m)^` + name + `\s*:\s*(.*)$`).FindSubmatch(text)
	if match == nil {
		return ""
	}
	return string(match[1])
}

func procMegabytes(path, name string) float64 {
	kibibytes, _ := strconv.ParseFloat(strings.TrimSuffix(procField(path, name), " kB"), 64)
	return kibibytes * 1024 / 1e6
}
