package core

import "time"

// Uptime is the time on a clock that stops while the server is down. A deadline
// on it needs no allowance for downtime.
func (c *Call) Uptime() time.Time { return c.Now.Add(-c.Info.DowntimeSeen) }

// WallTime is when a deadline on the Uptime clock falls, if the server stays up.
func (c *Call) WallTime(deadline time.Time) time.Time { return deadline.Add(c.Info.DowntimeSeen) }
