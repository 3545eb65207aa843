package tableparse

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Header terms. English, Russian and Vietnamese are covered most fully.
var (
	// statusHeaders name a column in which any value matters, including 0.
	statusHeaders = newTermList(`*status*, state, result, outcome, stage, paid, success*, captured, settled, complete*, confirmed, approved, test, livemode,
		статус*, состояни*, стан, результат*, оплач*, выполнен*, тест*, trạng thái, tình trạng, kết quả, đã thanh toán, đã trả, đã thu,
		estado, situação, statut, état, stato, zustand, stan, stav, durum*, tila, állapot, stare, bezahlt, pagado, payé, κατάσταση,
		*状态*, *狀態*, *状態*, *ステータス*, *상태*, *สถานะ*, *حالة*, *وضعیت*, סטטוס, *स्थिति*`)
	// adjustmentHeaders name an amount that changes the price unless it is 0.
	adjustmentHeaders = newTermList(`discount*, coupon*, voucher*, promo*, rebate*, cashback, bonus*, tip, tips, gratuity, vat, tax, taxes, gst,
		fee, fees, surcharge*, charge, charges, commission*, penalty, adjustment*, deposit*,
		скидк*, промокод*, бонус*, чаевые, ндс, налог*, комисси*, сбор, штраф*, доплат*, предоплат*,
		giảm giá, chiết khấu, khuyến mãi, khuyến mại, tiền boa, thuế, phí, phụ thu, hoa hồng, đặt cọc,
		rabat*, descuento*, desconto*, remise, sconto, diskon, indirim, mwst, iva, tva, *折扣*, *割引*, *할인*, *ส่วนลด*`)
	// amountHeaders name an amount that may differ from the imported one even if it is 0.
	amountHeaders = newTermList(`amount*, total*, subtotal, sum, price, cost, net, gross, balance, сумма, итог*, всего, цена, стоимость, остаток, tiền, số tiền, tổng, đơn giá`)
	// identifierHeaders name a column whose numbers are not amounts.
	identifierHeaders = newTermList(`id, uuid, no, nr, number, code, ref, reference, sku, index, row, номер, код, инн, артикул, mã, stt, số thứ tự, số hóa đơn`)
	// freeTextHeaders name free text, contact details or a time.
	freeTextHeaders = newTermList(`note, notes, comment*, remark*, memo, description, details, message, review, feedback, rating, name, title, address, street,
		phone, telephone, tel, mobile, email, zip, postcode, postal, lat, latitude, lng, lon, longitude, date, time, timestamp, at, year, month, week,
		примечани*, комментари*, заметк*, описание, отзыв, имя, фио, название, наименование, адрес, телефон, индекс, дата, время, год, месяц,
		ghi chú, đánh giá, mô tả, nội dung, diễn giải, tên, họ tên, địa chỉ, điện thoại, sđt, sdt, ngày, thời gian, tháng, năm`)
	// categoryHeaders name a column whose repeated values are not statuses.
	categoryHeaders = newTermList(`city, town, district, region, province, country, area, zone, location, branch, store, service, product, item, category,
		channel, gateway, source, platform, device, language, bank, brand, provider, team, manager, customer, client, agent, partner, worker, technician,
		город, район, регион, страна, филиал, услуга, товар, категория, канал, источник, банк, менеджер, клиент, агент, мастер, исполнитель,
		thành phố, quận, tỉnh, khu vực, chi nhánh, dịch vụ, sản phẩm, danh mục, kênh, ngân hàng, khách hàng, nhân viên, thợ`)
)

// Value terms.
var (
	// negativeStatuses say that the order was not paid, or that its payment was reversed. They are also matched in headers.
	negativeStatuses = newTermList(`fail*, declined, rejected, denied, error, cancel*, void, voided, refund*, return, returns, returned, revers*, chargeback*,
		dispute*, expired, unpaid, not paid, unsuccessful, pending, awaiting, on hold, draft, deleted,
		отмен*, возврат*, возвращ*, отклон*, отказ*, ошибка, аннулир*, сторно, не оплачен*, неоплачен*, неуспешн*, ожида*, удален*, удалён*,
		hủy, huỷ, đã hủy, đã huỷ, hoàn tiền, đã hoàn tiền, hoàn trả, trả hàng, thất bại, lỗi, từ chối, chưa thanh toán, chờ thanh toán, đang chờ, chờ xử lý,
		storn*, erstatt*, fehlgeschlagen, annul*, anul*, rembours*, échoué, reembols*, fallido, falhou, rimbors*, iptal, iade, batal, dibatalkan, gagal,
		скасован*, zwrot*, *取消*, *退款*, *失败*, *失敗*, *返金*, *キャンセル*, *취소*, *환불*, *실패*, *ยกเลิก*, *คืนเงิน*`)
	// otherStatuses are the remaining statuses and the boolean values.
	otherStatuses = newTermList(`complete, completed, paid, success*, succeeded, settled, captured, authorized, confirmed, approved, done, delivered, processing,
		ok, true, false, yes, no, y, n, x, оплачен*, выполнен*, заверш*, успешн*, проведен*, проведён*, да, нет, истина, ложь,
		hoàn thành, hoàn tất, thành công, đã thanh toán, đang xử lý, có, không, rồi, chưa, ja, nein, oui, non, sí, sim, não, 是, 否`)
)

// phrase is lowercase NFC text with one space before and after each word.
type phrase string

// newPhrase splits text into words at punctuation and at camelCase boundaries.
func newPhrase(text string) phrase {
	var spaced strings.Builder
	previous := ' '
	for _, r := range norm.NFC.String(text) {
		if !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) {
			r = ' '
		} else if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return phrase(" " + strings.Join(strings.Fields(spaced.String()), " ") + " ")
}

func (p phrase) countWords() int { return strings.Count(string(p), " ") - 1 }

// termList holds substrings of phrases. A term has a space on each side at which it must meet a word boundary.
type termList []string

// newTermList parses comma-separated terms, in which a leading or trailing * matches the rest of a word.
// A term of several words also matches without diacritics. A single word does not: hủy is a status and Huy is a name.
func newTermList(terms string) termList {
	var list termList
	expandWildcards := strings.NewReplacer(" *", "", "* ", "")
	for term := range strings.SplitSeq(terms, ",") {
		term = strings.TrimSpace(term)
		pattern := expandWildcards.Replace(" " + term + " ")
		list = append(list, pattern)
		if strings.Contains(term, " ") {
			list = append(list, removeDiacritics(pattern))
		}
	}
	return list
}

func removeDiacritics(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Mn, r):
			return -1
		case r == 'đ':
			return 'd'
		default:
			return r
		}
	}, norm.NFD.String(text))
}

// matchesPart reports whether p contains a term.
func (l termList) matchesPart(p phrase) bool {
	return slices.ContainsFunc(l, func(term string) bool { return strings.Contains(string(p), term) })
}

// matchesWhole reports whether p consists of one term.
func (l termList) matchesWhole(p phrase) bool {
	wordCount := p.countWords()
	return slices.ContainsFunc(l, func(term string) bool {
		return strings.Contains(string(p), term) && strings.Count(strings.TrimSpace(term), " ")+1 == wordCount
	})
}
