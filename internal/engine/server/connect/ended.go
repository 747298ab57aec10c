package connect

import (
	"vonk/internal/engine/sparkerr"
)

// A client that loses its connection before the first response asks to reattach. If it is told that the operation or
// the session is not found, it sends the plan again, and a write would run twice. So a server gives that answer only
// when it knows that the plan never arrived, and a session remembers the operations that it no longer has.

// releasedKept is how many released operations a session remembers. Their clients have seen the end and will not ask
// again, so only a request that the network delayed can name one.
const releasedKept = 1000

// endedOperations is guarded by its client's lock.
type endedOperations struct {
	refusals map[string]error // by the operation's id
	released []string         // the oldest first
}

func (e *endedOperations) add(id string, refusal error) {
	if e.refusals == nil {
		e.refusals = map[string]error{}
	}
	e.refusals[id] = refusal
}

var errReleased = sparkerr.Spark.New("INVALID_HANDLE.OPERATION_ALREADY_EXISTS", "The operation already ran, and its client released it.")

// release forgets an operation whose client is done with it.
func (c *client) release(o *operation) {
	o.close()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.operations[o.id] != o {
		return
	}
	delete(c.operations, o.id)
	c.ended.add(o.id, errReleased)
	c.ended.released = append(c.ended.released, o.id)
	if len(c.ended.released) > releasedKept {
		delete(c.ended.refusals, c.ended.released[0])
		c.ended.released = c.ended.released[1:]
	}
}

// abandon cancels an operation whose client did not come back in time, and keeps what to tell it if it does later.
func (c *client) abandon(o *operation) {
	o.close()
	outcome := "It was cancelled or failed. A write that had begun to commit may be there even so."
	if o.wait() == nil {
		outcome = "It had finished, so whatever it writes is written."
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.operations[o.id] == o {
		delete(c.operations, o.id)
		c.ended.add(o.id, sparkerr.Spark.New("INVALID_HANDLE.OPERATION_ABANDONED",
			"The client of operation %s was away for longer than %s allows. %s", o.id, detachedTimeout.Key, outcome))
	}
}

// errUnknownOutcome answers a client that wants to reattach in a session of which the server knows nothing.
func errUnknownOutcome(key clientKey) error {
	return sparkerr.Spark.New("INVALID_HANDLE.SESSION_CHANGED", "The server has restarted or forgotten session %s, and cannot tell "+
		"whether the operation ran. If it was a write, look at its output before you run it again in a new session.", key.session)
}
