package money

import (
	"strconv"

	"github.com/bojanz/currency"
)

// Name is the currency's name in ISO 4217, such as Russian Ruble.
func (c Currency) Name() string { return currencyNames[c] }

// Number is the currency's ISO 4217 numeric code.
func (c Currency) Number() int {
	digits, _ := currency.GetNumericCode(string(c))
	number, _ := strconv.Atoi(digits) // every valid currency has one
	return number
}

// Symbol is the currency's sign, such as ₫ or ₽, or its code if it has none.
func (c Currency) Symbol() string {
	symbol, _ := currency.GetSymbol(string(c), currency.NewLocale(getSymbolLocale(c)))
	return symbol
}

// getSymbolLocale returns the locale to look up the symbol in. The en locale has no symbol for RUB.
func getSymbolLocale(c Currency) string {
	if c == "RUB" {
		return "ru"
	}
	return "en"
}

var currencyNames = map[Currency]string{
	"AED": "UAE Dirham", "AFN": "Afghani", "ALL": "Lek", "AMD": "Armenian Dram", "AOA": "Kwanza", "ARS": "Argentine Peso",
	"AUD": "Australian Dollar", "AWG": "Aruban Florin", "AZN": "Azerbaijan Manat", "BAM": "Convertible Mark", "BBD": "Barbados Dollar",
	"BDT": "Taka", "BHD": "Bahraini Dinar", "BIF": "Burundi Franc", "BMD": "Bermudian Dollar", "BND": "Brunei Dollar", "BOB": "Boliviano",
	"BOV": "Mvdol", "BRL": "Brazilian Real", "BSD": "Bahamian Dollar", "BTN": "Ngultrum", "BWP": "Pula", "BYN": "Belarusian Ruble",
	"BZD": "Belize Dollar", "CAD": "Canadian Dollar", "CDF": "Congolese Franc", "CHE": "WIR Euro", "CHF": "Swiss Franc", "CHW": "WIR Franc",
	"CLF": "Unidad de Fomento", "CLP": "Chilean Peso", "CNY": "Yuan Renminbi", "COP": "Colombian Peso", "COU": "Unidad de Valor Real",
	"CRC": "Costa Rican Colon", "CUP": "Cuban Peso", "CVE": "Cabo Verde Escudo", "CZK": "Czech Koruna", "DJF": "Djibouti Franc",
	"DKK": "Danish Krone", "DOP": "Dominican Peso", "DZD": "Algerian Dinar", "EGP": "Egyptian Pound", "ERN": "Nakfa", "ETB": "Ethiopian Birr",
	"EUR": "Euro", "FJD": "Fiji Dollar", "FKP": "Falkland Islands Pound", "GBP": "Pound Sterling", "GEL": "Lari", "GHS": "Ghana Cedi",
	"GIP": "Gibraltar Pound", "GMD": "Dalasi", "GNF": "Guinean Franc", "GTQ": "Quetzal", "GYD": "Guyana Dollar", "HKD": "Hong Kong Dollar",
	"HNL": "Lempira", "HTG": "Gourde", "HUF": "Forint", "IDR": "Rupiah", "ILS": "New Israeli Sheqel", "INR": "Indian Rupee",
	"IQD": "Iraqi Dinar", "IRR": "Iranian Rial", "ISK": "Iceland Krona", "JMD": "Jamaican Dollar", "JOD": "Jordanian Dinar", "JPY": "Yen",
	"KES": "Kenyan Shilling", "KGS": "Som", "KHR": "Riel", "KMF": "Comorian Franc", "KPW": "North Korean Won", "KRW": "Won",
	"KWD": "Kuwaiti Dinar", "KYD": "Cayman Islands Dollar", "KZT": "Tenge", "LAK": "Lao Kip", "LBP": "Lebanese Pound",
	"LKR": "Sri Lanka Rupee", "LRD": "Liberian Dollar", "LSL": "Loti", "LYD": "Libyan Dinar", "MAD": "Moroccan Dirham", "MDL": "Moldovan Leu",
	"MGA": "Malagasy Ariary", "MKD": "Denar", "MMK": "Kyat", "MNT": "Tugrik", "MOP": "Pataca", "MRU": "Ouguiya", "MUR": "Mauritius Rupee",
	"MVR": "Rufiyaa", "MWK": "Malawi Kwacha", "MXN": "Mexican Peso", "MXV": "Mexican Unidad de Inversion (UDI)", "MYR": "Malaysian Ringgit",
	"MZN": "Mozambique Metical", "NAD": "Namibia Dollar", "NGN": "Naira", "NIO": "Cordoba Oro", "NOK": "Norwegian Krone",
	"NPR": "Nepalese Rupee", "NZD": "New Zealand Dollar", "OMR": "Rial Omani", "PAB": "Balboa", "PEN": "Sol", "PGK": "Kina",
	"PHP": "Philippine Peso", "PKR": "Pakistan Rupee", "PLN": "Zloty", "PYG": "Guarani", "QAR": "Qatari Rial", "RON": "Romanian Leu",
	"RSD": "Serbian Dinar", "RUB": "Russian Ruble", "RWF": "Rwanda Franc", "SAR": "Saudi Riyal", "SBD": "Solomon Islands Dollar",
	"SCR": "Seychelles Rupee", "SDG": "Sudanese Pound", "SEK": "Swedish Krona", "SGD": "Singapore Dollar", "SHP": "Saint Helena Pound",
	"SLE": "Leone", "SOS": "Somali Shilling", "SRD": "Surinam Dollar", "SSP": "South Sudanese Pound", "STN": "Dobra",
	"SVC": "El Salvador Colon", "SYP": "Syrian Pound", "SZL": "Lilangeni", "THB": "Baht", "TJS": "Somoni", "TMT": "Turkmenistan New Manat",
	"TND": "Tunisian Dinar", "TOP": "Pa’anga", "TRY": "Turkish Lira", "TTD": "Trinidad and Tobago Dollar", "TWD": "New Taiwan Dollar",
	"TZS": "Tanzanian Shilling", "UAH": "Hryvnia", "UGX": "Uganda Shilling", "USD": "US Dollar", "USN": "US Dollar (Next day)",
	"UYI": "Uruguay Peso en Unidades Indexadas (UI)", "UYU": "Peso Uruguayo", "UYW": "Unidad Previsional", "UZS": "Uzbekistan Sum",
	"VED": "Bolívar Soberano", "VES": "Bolívar Soberano", "VND": "Dong", "VUV": "Vatu", "WST": "Tala", "XAD": "Arab Accounting Dinar",
	"XAF": "CFA Franc BEAC", "XCD": "East Caribbean Dollar", "XCG": "Caribbean Guilder", "XOF": "CFA Franc BCEAO", "XPF": "CFP Franc",
	"YER": "Yemeni Rial", "ZAR": "Rand", "ZMW": "Zambian Kwacha", "ZWG": "Zimbabwe Gold",
}
