package webhook

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"syscall"
)

var errNotAllowed = errors.New("the address is private, loopback or link-local, and the server's --webhook-allow does not cover it")

// Guard decides which addresses a webhook may reach.
type Guard struct{ allowed, special []netip.Prefix }

// NewGuard returns a guard that admits the public internet and the given ranges.
func NewGuard(allow []string) (*Guard, error) {
	g := &Guard{}
	for _, text := range allow {
		text = strings.TrimSpace(text)
		prefix, err := netip.ParsePrefix(text)
		if address, notAddress := netip.ParseAddr(text); notAddress == nil {
			prefix, err = address.Prefix(address.BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("--webhook-allow takes ranges such as 127.0.0.0/8, not %q", text)
		}
		g.allowed = append(g.allowed, prefix)
	}
	// Ranges that netip counts as global, though they lead inside or nowhere.
	for _, text := range []string{
		"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24", "240.0.0.0/4",
		"::/3", "2001::/23", "2001:db8::/32", "2002::/16", "4000::/2", "8000::/1",
	} {
		g.special = append(g.special, netip.MustParsePrefix(text))
	}
	return g, nil
}

// Admits reports whether an address may be dialled.
func (g *Guard) Admits(address netip.Addr) bool {
	address = address.WithZone("").Unmap()
	if netip.MustParsePrefix("64:ff9b::/96").Contains(address) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:])) // NAT64 leads to the address within
	}
	holds := func(p netip.Prefix) bool { return p.Contains(address) }
	return slices.ContainsFunc(g.allowed, holds) || address.IsGlobalUnicast() && !address.IsPrivate() && !slices.ContainsFunc(g.special, holds)
}

// control sees the very address that is about to be connected to, so no name
// can stand for one address when it is checked and another when it is used.
func (g *Guard) control(_, address string, _ syscall.RawConn) error {
	if to, err := netip.ParseAddrPort(address); err != nil || !g.Admits(to.Addr()) {
		return errNotAllowed
	}
	return nil
}
