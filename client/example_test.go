package client_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"

	"github.com/reckon-ledger/reckon/client"
	"github.com/reckon-ledger/reckon/events"
)

// Both variables are in the env file that `reckon up` writes.
func Example() {
	ctx := context.Background()
	reckon := client.New(os.Getenv("RECKON_URL"), os.Getenv("RECKON_API_KEY"))

	settlement, err := reckon.CreateSettlement(ctx, client.SettlementRequest{
		OrderID: "example-1", Method: client.SettlementMethodGateway, GatewayRef: "pay-example-1",
		AmountMinor: 108_000, Currency: "VND", CustomerID: "customer-1", AgentID: "agent-1",
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(settlement.Status, settlement.VATMinor, settlement.CommissionMinor, settlement.AgentNetMinor)
}

func ExampleProblem() {
	reckon := client.New(os.Getenv("RECKON_URL"), os.Getenv("RECKON_API_KEY"))

	_, err := reckon.CreateTopup(context.Background(), client.TopupRequest{
		TopupID: "example-2", OwnerType: client.OwnerTypeCustomer, OwnerID: "customer-1", AmountMinor: -1, Currency: "VND",
	})
	if problem, isRejected := errors.AsType[*client.Problem](err); isRejected {
		fmt.Println(problem.Status, problem.Code, problem.Field)
	}
}

func ExampleClient_AllSettlements() {
	reckon := client.New(os.Getenv("RECKON_URL"), os.Getenv("RECKON_API_KEY"))

	for settlement, err := range reckon.AllSettlements(context.Background(), client.ListSettlementsParams{AgentID: "agent-1"}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(settlement.OrderID, settlement.Status)
	}
}

func ExampleClient_FollowEvents() {
	reckon := client.New(os.Getenv("RECKON_URL"), os.Getenv("RECKON_API_KEY"))

	var lastHandled int64 // persist this in your own database
	for event, err := range reckon.FollowEvents(context.Background(), lastHandled, client.ListEventsParams{}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(event.Sequence, event.EventName)
	}
}

func ExampleVerifyWebhook() {
	http.HandleFunc("POST /reckon", func(w http.ResponseWriter, r *http.Request) {
		event, err := client.VerifyWebhook(r, os.Getenv("WEBHOOK_SECRET"))
		if err != nil {
			http.Error(w, "not from Reckon", http.StatusUnauthorized)
			return
		}
		payload, _ := event.Decode() // nil for an event that is newer than this client
		if settled, ok := payload.(events.SettlementSettled); ok {
			fmt.Println(settled.OrderID, "is paid")
		}
	})
}
