package notification

import (
	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
)

// A payout's subject is its number.
var (
	payoutApproved = registerKind("payout_approved", localizedText{
		"Your payout of {amount} for {term} has been approved ({subject}).",
		"Khoản chi trả {amount} cho {term} của bạn đã được duyệt ({subject}).",
		"Вам одобрена выплата {amount}: {term} ({subject}).",
	}).withRedactedTemplate(localizedText{
		"Your payout has been approved ({subject}).",
		"Khoản chi trả của bạn đã được duyệt ({subject}).",
		"Вам одобрена выплата ({subject}).",
	})
	payoutPaid = registerKind("payout_paid", localizedText{
		"Your payout of {amount} for {term} has been sent ({subject}).",
		"Khoản chi trả {amount} cho {term} của bạn đã được chuyển ({subject}).",
		"Вам отправлена выплата {amount}: {term} ({subject}).",
	}).withRedactedTemplate(localizedText{
		"Your payout has been sent ({subject}).",
		"Khoản chi trả của bạn đã được chuyển ({subject}).",
		"Вам отправлена выплата ({subject}).",
	})
	payoutOrderApproved = registerKind("payout_order_approved", localizedText{
		"Payout order {subject} for {amount} has been approved, and is waiting to be paid.",
		"Lệnh chi {subject} trị giá {amount} đã được duyệt và đang chờ thanh toán.",
		"Платёжное поручение {subject} на сумму {amount} одобрено и ожидает оплаты.",
	}).withRedactedTemplate(localizedText{
		"Payout order {subject} has been approved, and is waiting to be paid.",
		"Lệnh chi {subject} đã được duyệt và đang chờ thanh toán.",
		"Платёжное поручение {subject} одобрено и ожидает оплаты.",
	})
	payoutOrderPaid = registerKind("payout_order_paid", localizedText{
		"Payout order {subject} for {amount} has been paid.",
		"Lệnh chi {subject} trị giá {amount} đã được thanh toán.",
		"Платёжное поручение {subject} на сумму {amount} оплачено.",
	}).withRedactedTemplate(localizedText{
		"Payout order {subject} has been paid.",
		"Lệnh chi {subject} đã được thanh toán.",
		"Платёжное поручение {subject} оплачено.",
	})
	payoutOrderRejected = registerKind("payout_order_rejected", localizedText{
		"Payout order {subject} has been rejected: {reason}",
		"Lệnh chi {subject} đã bị từ chối: {reason}",
		"Платёжное поручение {subject} отклонено: {reason}",
	}).withRedactedTemplate(localizedText{
		"Payout order {subject} has been rejected.",
		"Lệnh chi {subject} đã bị từ chối.",
		"Платёжное поручение {subject} отклонено.",
	})
)

// IsPayoutStatusNotified reports whether a transition to status produces notifications.
func IsPayoutStatusNotified(status events.PayoutStatus) bool {
	return status == events.PayoutStatusPendingPayment || status == events.PayoutStatusPaid || status == events.PayoutStatusRejected
}

func buildPayoutNotices(e events.PayoutOrderStatusChanged) []Notice {
	switch e.ToStatus {
	case events.PayoutStatusPendingPayment:
		return buildPayoutItemNotices(e, payoutOrderApproved, payoutApproved)
	case events.PayoutStatusPaid:
		return buildPayoutItemNotices(e, payoutOrderPaid, payoutPaid)
	case events.PayoutStatusRejected:
		return payoutOrderRejected.newNotice(e.Number, Args{"reason": string(ident.FromPointer(e.RejectReason))}).addressTo(Staff, Owner)
	default:
		return nil
	}
}

// buildPayoutItemNotices notifies the owner of the total, and each recipient of their own amount only.
func buildPayoutItemNotices(e events.PayoutOrderStatusChanged, orderKind, itemKind Kind) []Notice {
	party, paidFor := Agent, "earnings"
	switch e.Kind {
	case events.PayoutAgencyCommission:
		paidFor = "agency_commission"
	case events.PayoutReferralReward:
		party, paidFor = Partner, "referral_reward"
	}
	currency, args := e.TotalAmount.CurrencySnapshot.Code, Args{termArg: paidFor}
	notices := orderKind.newNotice(e.Number, nil).withAmount(e.TotalAmount.Minor(), currency).addressTo(Staff, Owner)
	for _, item := range e.Items {
		notices = append(notices, itemKind.newNotice(e.Number, args).withAmount(item.Amount.Minor(), currency).addressTo(party, ident.ID(item.RecipientID))...)
	}
	return notices
}
