package httpclient

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// Nothing in this file opens a connection.

func TestAllowsOnlyPublicAddressesByDefault(t *testing.T) {
	t.Parallel()
	client := New(Config{})
	for addr := range strings.FieldsSeq(`
		0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 127.255.0.9 168.63.129.16 169.254.1.1 172.16.0.1
		172.31.255.255 192.0.0.8 192.0.2.1 192.168.1.1 198.19.0.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255
		:: ::1 ::10.0.0.1 fc00::1 fd12::1 fe80::1 fe80::1%eth0 fec0::1 ff02::1 2001::1 2001:db8::1 2001:db8::1%eth0
		2002:a00:1::1 64:ff9b:1::1 100::1`) {
		assert.False(t, client.IsAllowed(netip.MustParseAddr(addr)), addr)
	}
	for addr := range strings.FieldsSeq(`11.0.0.1 100.128.0.1 172.32.0.1 223.255.255.1 2001:200::1 2a00::1`) {
		assert.True(t, client.IsAllowed(netip.MustParseAddr(addr)), addr)
	}
	assert.False(t, client.IsAllowed(netip.Addr{}))
}

func TestIPv6MappedAddressesMatchIPv4(t *testing.T) {
	t.Parallel()
	client := New(Config{})
	rapid.Check(t, func(t *rapid.T) {
		addr := netip.AddrFrom4([4]byte(rapid.SliceOfN(rapid.Byte(), 4, 4).Draw(t, "address")))
		for _, prefix := range []string{"::ffff:", "64:ff9b::"} {
			require.Equal(t, client.IsAllowed(addr), client.IsAllowed(netip.MustParseAddr(prefix+addr.String())))
		}
	})
}

func TestAllowlistCoversOnlyItsPrefixes(t *testing.T) {
	t.Parallel()
	client := New(Config{Allow: []netip.Prefix{netip.MustParsePrefix("10.1.0.0/16")}})
	for addr, expected := range map[string]bool{
		"10.1.2.3": true, "::ffff:10.1.2.3": true, "11.0.0.1": true, "10.2.0.1": false, "127.0.0.1": false,
	} {
		assert.Equal(t, expected, client.IsAllowed(netip.MustParseAddr(addr)), addr)
	}
}

func TestCheckURL(t *testing.T) {
	t.Parallel()
	client := New(Config{})
	require.NoError(t, client.CheckURL("HTTPS://hooks.example:8443/reckon?token=1"))
	for raw, expected := range map[string]string{
		"":                             "absolute",
		"hooks.example/reckon":         "absolute",
		"ftp://hooks.example":          "absolute",
		"http://:80/":                  "absolute",
		"http://hooks.example/\r\nx":   "absolute",
		"https://me:pw@hooks.example":  "password",
		"https://hooks.example:0":      "port",
		"https://hooks.example:70000":  "port",
		"http://10.0.0.1/":             "not public",
		"http://[::ffff:127.0.0.1]:80": "not public",
		"http://LocalHost./":           "not public",
		"http://app.localhost/":        "not public",
		"https://hooks.example/" + strings.Repeat("a", MaxURLLength): "at most",
	} {
		assert.ErrorContains(t, client.CheckURL(raw), expected, raw)
	}
}
