package httpclient

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// MaxURLLength is the longest URL that can be saved.
const MaxURLLength = 2048

// ErrNotAllowed means that an address is neither public nor in an allowed range.
var ErrNotAllowed = errors.New("the address is not public, and --outbound-allow does not cover it")

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	nat64      = netip.MustParsePrefix("64:ff9b::/96")
	loopback   = netip.MustParseAddr("127.0.0.1")

	// reservedPrefixes are the non-public ranges that netip's IsPrivate and IsGlobalUnicast don't exclude.
	reservedPrefixes = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),        // this network
		netip.MustParsePrefix("100.64.0.0/10"),    // carrier-grade NAT
		netip.MustParsePrefix("168.63.129.16/32"), // Azure's host agent, in a public range
		netip.MustParsePrefix("192.0.0.0/24"),     // protocol assignments
		netip.MustParsePrefix("192.0.2.0/24"),     // documentation
		netip.MustParsePrefix("192.88.99.0/24"),   // 6to4 relays
		netip.MustParsePrefix("198.18.0.0/15"),    // benchmarking
		netip.MustParsePrefix("198.51.100.0/24"),  // documentation
		netip.MustParsePrefix("203.0.113.0/24"),   // documentation
		netip.MustParsePrefix("240.0.0.0/4"),      // future use
		netip.MustParsePrefix("2001::/23"),        // protocol assignments, Teredo among them
		netip.MustParsePrefix("2001:db8::/32"),    // documentation
		netip.MustParsePrefix("2002::/16"),        // 6to4, which can wrap a private address
		netip.MustParsePrefix("3fff::/20"),        // documentation
	}
)

// IsAllowed reports whether the client may connect to addr.
func (c *Client) IsAllowed(addr netip.Addr) bool {
	// No prefix contains a zoned address, and no IPv4 prefix a mapped one.
	addr = addr.WithZone("").Unmap()
	return containsAddress(c.allowedPrefixes, addr) || isPublic(addr)
}

// CheckURL returns an error if raw must not be saved, with a message that follows the field name. It does no DNS
// lookup: DNS records can change, so resolved addresses are checked on every connection.
func (c *Client) CheckURL(raw string) error {
	if len(raw) > MaxURLLength {
		return fmt.Errorf("must be at most %d characters", MaxURLLength)
	}
	target, err := url.Parse(raw)
	if err != nil || (target.Scheme != "http" && target.Scheme != "https") || target.Hostname() == "" {
		return errors.New("must be an absolute http or https URL")
	}
	if target.User != nil {
		return errors.New("must not hold a user name or password; requests are signed instead")
	}
	if port, err := strconv.ParseUint(target.Port(), 10, 16); target.Port() != "" && (err != nil || port == 0) {
		return errors.New("must have a port from 1 to 65535")
	}
	if addr, known := parseHostAddress(target.Hostname()); known && !c.IsAllowed(addr) {
		return fmt.Errorf("cannot be reached: %w", ErrNotAllowed)
	}
	return nil
}

// parseHostAddress returns the address of host if it needs no DNS lookup.
func parseHostAddress(host string) (netip.Addr, bool) {
	if strings.HasSuffix("."+strings.ToLower(strings.TrimSuffix(host, ".")), ".localhost") {
		return loopback, true
	}
	addr, err := netip.ParseAddr(host)
	return addr, err == nil
}

func isPublic(addr netip.Addr) bool {
	// On an IPv6-only network this is how every IPv4 host is reached.
	if nat64.Contains(addr) {
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	if addr.Is6() && !globalIPv6.Contains(addr) {
		return false
	}
	return addr.IsGlobalUnicast() && !addr.IsPrivate() && !containsAddress(reservedPrefixes, addr)
}

func containsAddress(prefixes []netip.Prefix, addr netip.Addr) bool {
	return slices.ContainsFunc(prefixes, func(prefix netip.Prefix) bool { return prefix.Contains(addr) })
}
