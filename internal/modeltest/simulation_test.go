package modeltest

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/reckon-ledger/reckon/internal/apitest"
)

var seedFlag = flag.Uint64("seed", 0, "run only this seed")

type J = apitest.J

// simulation is one seeded run of a server and the model.
type simulation struct {
	*model
	t            *testing.T
	client       *apitest.Client
	random       *rand.Rand
	isBackdating bool
	idCount      int
	stepLog      []string
	caseCounts   map[string]int
	retryable    []*request
	warranties   []*warranty
}

// runSeeds runs scenario with fixedSeeds and one random seed, or only with the -seed flag. Each must end reconciled.
func runSeeds(t *testing.T, fixedSeeds []uint64, scenario func(*simulation)) {
	seeds := append([]uint64{rand.Uint64N(1_000_000) + 2}, fixedSeeds...)
	if *seedFlag != 0 {
		seeds = []uint64{*seedFlag}
	}
	testName := t.Name()
	for _, seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			t.Logf("To reproduce: go test ./internal/modeltest -run %s -seed %d", testName, seed)
			s := startSimulation(t, seed)
			defer func() {
				if t.Failed() {
					t.Log("Steps:\n" + strings.Join(s.stepLog, "\n"))
				}
			}()
			scenario(s)
			s.compareAll()
			id := s.client.Post("/reconciliations", nil).Get("reconciliation_id").String()
			s.client.WaitUntil("/reconciliations/"+id, J{"status": "clean"})
			s.client.Get("/dead-letters").Has(J{"items.#": 0})
		})
	}
}

func startSimulation(t *testing.T, seed uint64) *simulation {
	server := apitest.Start(t)
	server.SetClock(startTime.Format(time.RFC3339))
	client := server.Tenant()
	client.SetPolicy(J{
		"payout_delay": payoutDelay.String(), "cod_remit_window": remitWindow.String(), "helper_invite_window": inviteWindow.String(),
		"refund_window": refundWindow.String(), "loyalty_bps": loyaltyBPS, "gateway_timeout": "87600h",
	})
	return &simulation{
		model: &model{now: startTime, ledger: ledger{}},
		t:     t, client: client, random: rand.New(rand.NewPCG(seed, 0)), caseCounts: map[string]int{},
	}
}

func (s *simulation) logStep(format string, args ...any) {
	s.stepLog = append(s.stepLog, s.now.Format("01-02 15h ")+fmt.Sprintf(format, args...))
}

func (s *simulation) generateID(prefix string) string {
	s.idCount++
	return fmt.Sprint(prefix, s.idCount)
}

// chooseAmount returns 1 to limit. It is often limit itself or tiny, to find rounding errors.
func (s *simulation) chooseAmount(limit int64) int64 {
	return chooseOne(s, []int64{limit, 1 + s.random.Int64N(min(limit, 20)), 1 + s.random.Int64N(limit), 1 + s.random.Int64N(limit)})
}

func (s *simulation) hasChance(oneIn int) bool { return s.random.IntN(oneIn) == 0 }

// chooseOne returns the zero value if choices is empty.
func chooseOne[T any](s *simulation, choices []T) (choice T) {
	if len(choices) > 0 {
		choice = choices[s.random.IntN(len(choices))]
	}
	return choice
}
