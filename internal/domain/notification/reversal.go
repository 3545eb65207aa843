package notification

import (
	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
)

// Refunds, debts and returned transfers.
var (
	refundSettled = registerKind("refund_settled", localizedText{
		"{amount} has been refunded for order {subject}.",
		"Bạn đã được hoàn {amount} cho đơn hàng {subject}.",
		"По заказу {subject} оформлен возврат {amount}.",
	})
	refundCharged = registerKind("refund_charged", localizedText{
		"The customer was refunded {amount} for order {subject}. Your part of it is deducted from your earnings.",
		"Khách hàng đã được hoàn {amount} cho đơn hàng {subject}. Phần của bạn được trừ vào thu nhập của bạn.",
		"Клиенту возвращено {amount} по заказу {subject}. Ваша доля удерживается из начислений.",
	})
	debtIncreased = registerKind("debt_increased", localizedText{
		"Your debt has increased by {amount} ({subject}). It will be deducted from your next payouts.",
		"Khoản nợ của bạn đã tăng thêm {amount} ({subject}) và sẽ được trừ vào các lần chi trả tới.",
		"Ваш долг увеличился на {amount} ({subject}). Он будет удержан из следующих выплат.",
	})
	payoutReturned = registerKind("payout_returned", localizedText{
		"The bank has returned your payout of {amount} ({subject}). Please check your bank details.",
		"Ngân hàng đã trả lại khoản chi trả {amount} của bạn ({subject}). Vui lòng kiểm tra thông tin tài khoản.",
		"Банк вернул вашу выплату {amount} ({subject}). Пожалуйста, проверьте реквизиты.",
	}).withRedactedTemplate(localizedText{
		"The bank has returned your payout ({subject}). Please check your bank details.",
		"Ngân hàng đã trả lại khoản chi trả của bạn ({subject}). Vui lòng kiểm tra thông tin tài khoản.",
		"Банк вернул вашу выплату ({subject}). Пожалуйста, проверьте реквизиты.",
	})
)

func buildRefundNotices(e events.RefundSettled) []Notice {
	notices := refundSettled.newNotice(e.OrderID, nil).withAmount(e.AmountMinor, e.Currency).addressTo(Customer, ident.ID(e.CustomerID))
	for _, agentID := range e.ChargedAgentIDs {
		notices = append(notices, refundCharged.newNotice(e.OrderID, nil).withAmount(e.AmountMinor, e.Currency).addressTo(Agent, ident.ID(agentID))...)
	}
	return notices
}

func buildDebtNotices(e events.AgentDebtChanged) []Notice {
	if e.DeltaMinor <= 0 {
		return nil
	}
	return debtIncreased.newNotice(e.RecordID, nil).withAmount(e.DeltaMinor, e.Currency).addressTo(Agent, ident.ID(e.OwnerID))
}

func buildReturnNotices(e events.PayoutItemReturned) []Notice {
	party := Agent
	if e.Kind == events.PayoutReferralReward {
		party = Partner
	}
	return payoutReturned.newNotice(e.Number, nil).withAmount(e.AmountMinor, e.Currency).addressTo(party, ident.ID(e.AgentID))
}
