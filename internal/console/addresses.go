package console

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
)

// link is an id. Its address is empty if the key may not see what it names.
type link struct{ ID, Address string }

func (v *visit) link(k kind, id ident.ID) link {
	if id == "" || !v.may(k.operation) {
		return link{ID: string(id)}
	}
	return link{string(id), k.address(id)}
}

// waitLink names a waiting record, and leads to its page or else to its run.
func (v *visit) waitLink(wait db.OpenSagaView) link {
	k := kindOfSaga(wait.Saga)
	if k.page == "" {
		return link{string(wait.Name), v.runAddress(runOf(wait))}
	}
	return link{string(wait.Name), k.address(wait.ID)}
}

func (v *visit) here() string { return v.r.URL.RequestURI() }

// change is this page with one parameter changed, from the start of its list unless that is the cursor.
func (v *visit) change(name string, value any) string {
	query := v.r.URL.Query()
	query.Del("cursor")
	query.Set(name, fmt.Sprint(value))
	return under(strings.TrimPrefix(v.r.URL.EscapedPath(), Path), query)
}

// under is a page's address, without the parameters that are empty.
func under(path string, query url.Values) string {
	given := url.Values{}
	for name := range query {
		if value := query.Get(name); value != "" {
			given.Set(name, value)
		}
	}
	return strings.TrimSuffix(Path+path+"?"+given.Encode(), "?")
}
