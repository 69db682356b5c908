package call

import (
	"net/netip"
	"net/url"
	"strings"
)

// IsLoopback reports whether a host, without port or brackets, can only mean this machine.
func IsLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

func hostOf(address string) string {
	if parsed, err := url.Parse(address); err == nil && parsed.Host != "" {
		return parsed.Host
	}
	return "request"
}
