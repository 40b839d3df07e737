package api

import "time"

// ServerOut describes a running server.
type ServerOut struct {
	Version   string    `json:"version"`
	Database  string    `json:"database"`
	URL       string    `json:"url"`
	StartedAt time.Time `json:"started_at"`
}

// Operations on the server itself.
var (
	ServerGet = declare[None, ServerOut](Spec{
		Name: "server.get", Summary: "Show the server's version, database and address.",
	})
	ServerMetrics = declare[None, MetricsOut](Spec{
		Name: "server.metrics", Summary: "Read the server's metrics, as /metrics serves them.", Who: ServerOwner,
	})
	ServerStop = declare[None, ServerOut](Spec{
		Name: "server.stop", Summary: "Stop this server, once its current calls have been answered.",
		Write: true, Who: ServerOwner,
	})
)

// MetricsOut holds metrics in the Prometheus text format.
type MetricsOut struct {
	Text string `json:"text"`
}

// SmallRequest is the size, in bytes, up to which a server always has room for a request or an answer.
const SmallRequest = 128 << 10
