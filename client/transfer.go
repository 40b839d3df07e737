package client

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"rota/api"
)

// Transfer runs one of api.Transfers, named in req, on the first node at urls
// that takes the connection. It sends upload, which may be nil, and copies the
// answer to download.
func Transfer(ctx context.Context, urls string, hc *http.Client, req api.Request, fields url.Values, upload io.Reader, download io.Writer) error {
	base, others, _ := strings.Cut(urls, ",")
	base = strings.TrimSuffix(strings.TrimSpace(base), "/")
	r, err := newRequest(ctx, base, req)
	if err != nil {
		return err
	}
	if r.URL.RawQuery = fields.Encode(); upload != nil {
		r.Body, r.GetBody, r.ContentLength = io.NopCloser(upload), nil, -1
		r.Header.Set("Content-Type", api.MediaExport)
		r.Header.Set("Expect", "100-continue") // a refusal need not wait for the file
	}
	response, err := hc.Do(r)
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" && others != "" {
		return Transfer(ctx, others, hc, req, fields, upload, download)
	}
	if err != nil {
		return unreachable(ctx, base, err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		body, _ := io.ReadAll(io.LimitReader(response.Body, api.MaxRequest))
		return refusal(base, response.StatusCode, body)
	}
	if _, err := io.Copy(download, response.Body); err != nil {
		return api.Errorf(api.Unavailable, "the transfer broke off: %v", err).WithFix("Check the connection and the free space on the disk, then repeat it.")
	}
	return nil
}
