package consumers

import (
	"context"

	"go.uber.org/zap"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/dispatch"
	"github.com/reckon-ledger/reckon/internal/domain/notification"
	"github.com/reckon-ledger/reckon/internal/telemetry"
)

// The notifications consumer writes a notification for each recipient of an event.
func init() {
	registerConsumer(func(s Services) dispatch.Consumer {
		return dispatch.Consumer{Name: notification.Consumer, Events: notification.Events, Write: s.writeNotifications}
	})
}

func (s Services) writeNotifications(ctx context.Context, d *db.Delivery) error {
	if err := s.Store.CreateNotifications(ctx, d); err != nil {
		return err
	}
	for _, event := range d.Events {
		if change, ok := event.Body.(events.PayoutOrderStatusChanged); ok && !notification.IsPayoutStatusNotified(change.ToStatus) {
			telemetry.CountUnknownPayoutStatus()
			s.Log.Warn("payout order has an unknown status; no notification was created", zap.Stringer("event_id", event.EventID), zap.String("status", string(change.ToStatus)))
		}
	}
	return nil
}
