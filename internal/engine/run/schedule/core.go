package schedule

import "context"

// core is a task's hold on one of the engine's cores. It is not safe for concurrent use.
type core struct {
	x       *execution
	release func()
}

// takeCore waits until a task may run. It returns nil if ctx ends first.
func (x *execution) takeCore(ctx context.Context) *core {
	for {
		away, period := x.Presence.current()
		busy := x.busyCores
		if away {
			busy = x.Presence.ownCore
		}
		select {
		case busy <- struct{}{}:
			// When the client leaves or comes back, the token is freed at once, and the task runs on without it.
			freeToken := func() { <-busy }
			stopWatching := context.AfterFunc(period, freeToken)
			release := func() {
				if stopWatching() {
					freeToken()
				}
			}
			return &core{x: x, release: release}
		case <-period.Done():
		case <-ctx.Done():
			return nil
		}
	}
}

// lend calls wait without the core, and then takes one again. It does so even if the query was cancelled meanwhile, since the
// task has yet to end.
func (c *core) lend(wait func()) {
	c.release()
	wait()
	c.release = c.x.takeCore(context.Background()).release
}
