package httpapi

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"rota/api"
)

// A node remembers its callers by their credentials, strangers too.
const longestCredentials = 2 << 10

// Guard refuses requests that a web page elsewhere could have caused: those
// with a foreign Origin, and those under a host name that may have been rebound
// to this address. public is the server's outside address, or nil.
func Guard(next http.Handler, public *url.URL, loopbackOnly bool) http.Handler {
	isPublic := func(host string) bool { return public != nil && strings.EqualFold(host, public.Host) }
	knownHost := func(host string) bool {
		name := (&url.URL{Host: host}).Hostname()
		if ip, err := netip.ParseAddr(name); err == nil && (ip.IsLoopback() || !loopbackOnly) {
			return true
		}
		return strings.EqualFold(name, "localhost") || public != nil && strings.EqualFold(name, public.Hostname())
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		// A load balancer probes by address, and learns nothing by it.
		if !knownHost(r.Host) && r.URL.Path != "/readyz" {
			Refuse(w, api.Errorf(api.Denied, "this server does not answer as %.100q", r.Host).WithFix("Start it with --public-url to name its outside address."))
			return
		}
		if origin := r.Header.Get("Origin"); origin != "" {
			if u, err := url.Parse(origin); err != nil || !strings.EqualFold(u.Host, r.Host) && !isPublic(u.Host) {
				Refuse(w, api.Errorf(api.Denied, "requests from the origin %.100q are refused", origin).WithFix("Call from the server's own pages, or from outside a browser."))
				return
			}
		}
		if c := Credentials(r.Header); len(c.Token)+len(c.As)+len(c.Session)+len(c.Machine) > longestCredentials {
			Refuse(w, api.Errorf(api.TooLarge, "the headers that name the caller hold over %d bytes", longestCredentials).WithFix("Check the token and the name."))
			return
		}
		next.ServeHTTP(w, r)
	})
}
