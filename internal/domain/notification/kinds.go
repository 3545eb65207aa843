package notification

// Payments and orders.
var (
	paymentConfirmed = registerKind("payment_confirmed", localizedText{
		"We have received your payment of {amount} for order {subject}.",
		"Chúng tôi đã nhận được khoản thanh toán {amount} cho đơn hàng {subject} của bạn.",
		"Мы получили оплату {amount} по заказу {subject}.",
	})
	paymentFailed = registerKind("payment_failed", localizedText{
		"Your payment of {amount} for order {subject} didn't go through: {term}. Please try again.",
		"Thanh toán {amount} cho đơn hàng {subject} không thành công: {term}. Vui lòng thử lại.",
		"Не удалось оплатить заказ {subject} на сумму {amount}: {term}. Попробуйте ещё раз.",
	})
	cashCollected = registerKind("cod_collected", localizedText{
		"You have collected {amount} in cash for order {subject}. Please remit it.",
		"Bạn đã thu {amount} tiền mặt cho đơn hàng {subject}. Vui lòng nộp lại số tiền này.",
		"Вы получили {amount} наличными по заказу {subject}. Пожалуйста, сдайте эту сумму.",
	})
	walletToppedUp = registerKind("wallet_topped_up", localizedText{
		"{amount} has been added to your wallet.",
		"Ví của bạn đã được nạp thêm {amount}.",
		"Ваш кошелёк пополнен на {amount}.",
	})
	stageChanged = registerKind("order_stage_changed", localizedText{
		"Order {subject} has reached a new stage: {stage}.",
		"Đơn hàng {subject} đã chuyển sang giai đoạn mới: {stage}.",
		"Заказ {subject} перешёл на новый этап: {stage}.",
	})
	warrantyIssued = registerKind("warranty_issued", localizedText{
		"Order {subject} is under warranty until {date}.",
		"Đơn hàng {subject} được bảo hành đến ngày {date}.",
		"Гарантия по заказу {subject} действует до {date}.",
	})
	sosTriggered = registerKind("sos_triggered", localizedText{
		"SOS: someone on order {subject} needs help now.",
		"SOS: có người trong đơn hàng {subject} cần được hỗ trợ ngay.",
		"SOS: по заказу {subject} срочно нужна помощь.",
	})
	sosReceived = registerKind("sos_received", localizedText{
		"Your call for help on order {subject} has been passed to our team.",
		"Yêu cầu trợ giúp của bạn cho đơn hàng {subject} đã được chuyển đến đội ngũ của chúng tôi.",
		"Ваш вызов помощи по заказу {subject} передан нашей команде.",
	})
)

// Steps.
var (
	stepInvitation = registerKind("step_invitation", localizedText{
		"You are invited to step {subject} of order {order} as {term}. Please accept or decline.",
		"Bạn được mời tham gia bước {subject} của đơn hàng {order} với vai trò {term}. Vui lòng chấp nhận hoặc từ chối.",
		"Вас приглашают на этап {subject} заказа {order}, роль: {term}. Примите или отклоните приглашение.",
	})
	stepEarned = registerKind("step_earned", localizedText{
		"You have earned {amount} for step {subject} of order {order}.",
		"Bạn được hưởng {amount} cho bước {subject} của đơn hàng {order}.",
		"Вам начислено {amount} за этап {subject} заказа {order}.",
	})
)

// Warranty packages and their claims.
var (
	packagePurchased = registerKind("warranty_purchased", localizedText{
		"Thank you for buying “{package}” for {amount}. It covers you through {date}.",
		"Cảm ơn bạn đã mua gói “{package}” với giá {amount}. Gói có hiệu lực đến hết ngày {date}.",
		"Спасибо за покупку пакета «{package}» за {amount}. Он действует по {date} включительно.",
	})
	packageExpired = registerKind("warranty_expired", localizedText{
		"Your warranty “{package}” ended on {date}. Renew it to stay covered.",
		"Gói bảo hành “{package}” của bạn đã hết hạn ngày {date}. Hãy gia hạn để tiếp tục được bảo hành.",
		"Срок действия пакета «{package}» истёк {date}. Продлите его, чтобы сохранить гарантию.",
	})
	maintenanceDue = registerKind("maintenance_due", localizedText{
		"Maintenance under your warranty “{package}” is due on {date}.",
		"Lịch bảo trì theo gói “{package}” của bạn là ngày {date}.",
		"Плановое обслуживание по пакету «{package}» назначено на {date}.",
	})
	claimOpened = registerKind("claim_opened", localizedText{
		"Warranty claim {subject} ({term}) has been opened.",
		"Yêu cầu bảo hành {subject} ({term}) đã được tiếp nhận.",
		"Гарантийная заявка {subject} ({term}) принята.",
	})
	claimWaiting = registerKind("claim_needs_approval", localizedText{
		"Warranty claim {subject} ({term}) is waiting for approval.",
		"Yêu cầu bảo hành {subject} ({term}) đang chờ phê duyệt.",
		"Гарантийная заявка {subject} ({term}) ожидает одобрения.",
	})
	claimApproved = registerKind("claim_approved", localizedText{
		"Warranty claim {subject} ({term}) has been approved. The work is order {order}.",
		"Yêu cầu bảo hành {subject} ({term}) đã được duyệt. Công việc được thực hiện theo đơn hàng {order}.",
		"Гарантийная заявка {subject} ({term}) одобрена. Работы пройдут по заказу {order}.",
	})
)

// termTranslations translates the enum values that appear in templates.
var termTranslations = map[string]localizedText{
	"insufficient_funds": {"there isn't enough in the wallet", "số dư ví không đủ", "в кошельке недостаточно средств"},
	"declined":           {"it was declined", "giao dịch bị từ chối", "платёж отклонён"},
	"gateway_timeout":    {"it wasn't confirmed in time", "giao dịch không được xác nhận kịp thời", "платёж не был подтверждён вовремя"},
	"lead":               {"the lead", "trưởng nhóm", "ведущий исполнитель"},
	"helper":             {"a helper", "thợ phụ", "помощник"},
	"specialist":         {"a specialist", "chuyên viên", "специалист"},
	"maintenance":        {"maintenance", "bảo trì", "обслуживание"},
	"repair":             {"repair", "sửa chữa", "ремонт"},
	"agency_commission":  {"commission", "hoa hồng", "комиссионное вознаграждение"},
	"referral_reward":    {"referral rewards", "thưởng giới thiệu", "вознаграждение за рекомендации"},
	"earnings":           {"earnings", "thu nhập", "начисления"},
}
