// Command genspec writes the API's OpenAPI description to the file that it is given.
package main

import (
	"encoding/json"
	"log"
	"os"

	"github.com/reckon-ledger/reckon/api"
)

func main() {
	spec, err := json.MarshalIndent(api.New(api.Services{}).Spec(), "", "  ")
	if err == nil {
		err = os.WriteFile(os.Args[1], append(spec, '\n'), 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}
