package connect

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/run/schedule"
	pb "vonk/internal/engine/server/connect/sparkpb"
	"vonk/internal/engine/sparkerr"
)

const (
	// maxUnsent is how far a query may run ahead of its client, in bytes.
	maxUnsent = 8 << 20
	// maxUnreleased is how much of what was sent is kept for a client whose connection breaks.
	maxUnreleased = 32 << 20
)

var detachedTimeout = conf.Declare("spark.connect.execute.manager.detachedTimeout", "5m", conf.Duration(time.Millisecond),
	"How long a server keeps the query of a client whose connection broke; -1 for no limit.")

// operation is one ExecutePlan request. It runs apart from the stream that carries its responses,
// so that a client can attach another stream and go on from the last response that it saw.
type operation struct {
	id       string
	tags     []string
	keep     int // bytes of sent responses
	cancel   context.CancelFunc
	presence *schedule.Presence
	// abandoned is called once no stream has been attached for the timeout.
	abandoned func()
	timeout   time.Duration

	mu       sync.Mutex
	changed  *sync.Cond
	queue    []queued // responses from number first on
	first    int
	next     int // the number of the response to send
	total    int // bytes of all responses so far
	done     bool
	closed   bool
	err      error
	attached int         // counts the streams; only the last one is served
	abandon  *time.Timer // runs while no stream is attached
}

type queued struct {
	response *pb.ExecutePlanResponse
	offset   int // bytes of the responses before it
}

// offset returns the bytes before a response that is in the queue, or the next to be added.
func (o *operation) offset(number int) int {
	if i := number - o.first; i < len(o.queue) {
		return o.queue[i].offset
	}
	return o.total
}

func (o *operation) wake() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.changed.Broadcast()
}

// add queues a response, once the client has caught up.
func (o *operation) add(ctx context.Context, response *pb.ExecutePlanResponse) error {
	defer context.AfterFunc(ctx, o.wake)()
	o.mu.Lock()
	defer o.mu.Unlock()
	for ctx.Err() == nil && o.total-o.offset(o.next) > maxUnsent {
		o.changed.Wait()
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	response.OperationId = o.id
	response.ResponseId = strconv.Itoa(o.first + len(o.queue))
	o.queue = append(o.queue, queued{response, o.total})
	o.total += proto.Size(response)
	o.changed.Broadcast()
	return nil
}

func (o *operation) finish(err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.done, o.err = true, err
	o.changed.Broadcast()
}

// wait returns the operation's error once it has finished.
func (o *operation) wait() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	for !o.done {
		o.changed.Wait()
	}
	return o.err
}

// interrupt cancels the operation, and reports whether it was still running.
func (o *operation) interrupt() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.cancel()
	return !o.done
}

// close ends an operation that no client will ask about again.
func (o *operation) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.cancel()
	o.closed = true
	if o.abandon != nil {
		o.abandon.Stop()
	}
}

// release drops the responses up to and including one that was sent.
func (o *operation) release(responseID string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if number, err := strconv.Atoi(responseID); err == nil && number < o.next {
		o.dropBefore(number + 1)
	}
}

func (o *operation) dropBefore(number int) {
	if number > o.first {
		o.queue, o.first = slices.Delete(o.queue, 0, number-o.first), number
	}
}

// stream sends the responses after the one with the id last, or all if it is empty, and returns the
// operation's error.
func (o *operation) stream(ctx context.Context, last string, send func(any) error) error {
	defer context.AfterFunc(ctx, o.wake)()
	o.mu.Lock()
	defer o.mu.Unlock()
	from := 0
	if last != "" {
		number, err := strconv.Atoi(last)
		from = number + 1
		if err != nil {
			from = -1
		}
	}
	if from < o.first || from > o.first+len(o.queue) {
		return sparkerr.Spark.New("INVALID_CURSOR.POSITION_NOT_AVAILABLE",
			"The results after response %q are no longer kept. Run the query again.", last)
	}
	if o.abandon != nil {
		o.abandon.Stop()
	}
	o.next = from
	o.attached++
	o.presence.SetAway(false)
	mine := o.attached
	o.changed.Broadcast()
	defer func() {
		if o.attached != mine || o.keep == 0 || o.closed {
			return
		}
		o.presence.SetAway(true)
		if o.timeout >= 0 {
			o.abandon = time.AfterFunc(o.timeout, o.abandoned)
		}
	}()
	for ctx.Err() == nil {
		switch {
		case o.attached != mine:
			return sparkerr.Spark.New("INVALID_CURSOR.DISCONNECTED", "Another request has taken over these results.")
		case o.next < o.first+len(o.queue):
			if err := o.sendNext(send); err != nil {
				return err
			}
		case o.done:
			return o.err
		default:
			o.changed.Wait()
		}
	}
	return ctx.Err()
}

// sendNext is called with the lock held, and lets go of it while the network blocks.
func (o *operation) sendNext(send func(any) error) error {
	response := o.queue[o.next-o.first].response
	o.next++
	for o.offset(o.next)-o.offset(o.first) > o.keep && o.first < o.next-1 {
		o.dropBefore(o.first + 1)
	}
	o.changed.Broadcast()
	o.mu.Unlock()
	defer o.mu.Lock()
	return send(response)
}
