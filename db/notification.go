package db

import (
	"context"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/notification"
)

var notifications = newView[notification.Notice]("notifications", "notification_id")

// Notifications reads notifications, oldest first.
func (s *Store) Notifications() Reader[notification.Notice] {
	return Reader[notification.Notice]{s, notifications}
}

// CreateNotifications inserts the notifications for the events of d.
func (s *Store) CreateNotifications(ctx context.Context, d *Delivery) error {
	return s.consume(ctx, d, func(t *tx) error {
		directory, err := t.loadDirectory(ctx, d)
		if err != nil {
			return err
		}
		rows, now := make([]*notification.Notice, 0, len(d.Events)), s.Now()
		for _, event := range d.Events {
			if change, isPayout := event.Body.(events.PayoutOrderStatusChanged); isPayout {
				if isNewer, err := t.advancePayoutVersion(ctx, notification.Consumer, change); err != nil {
					return err
				} else if !isNewer {
					continue
				}
			}
			for _, n := range notification.BuildNotices(event.Body, directory) {
				n.NotificationID, n.EventID, n.CreatedAt = newID(), event.EventID, now
				rows = append(rows, &n)
			}
		}
		return insertRows(ctx, t, notifications.name, rows)
	})
}
