package consumers

import (
	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/dispatch"
	"github.com/reckon-ledger/reckon/internal/domain/wallet"
)

func init() {
	registerConsumer(func(s Services) dispatch.Consumer {
		return dispatch.Consumer{
			Name: wallet.Consumer,
			Events: []events.Name{
				events.NameCommissionAccrualStatusChanged, events.NameReferralAccrualStatusChanged, events.NamePayoutOrderStatusChanged,
			},
			Write: s.Store.ApplyWalletEvents,
		}
	})
}
