package simulation

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing/synctest"
	"time"
)

var (
	errDead     = errors.New("the process is dead")
	errInjected = errors.New("an injected failure")
)

// fate is what the scheduler has decided for a call.
type fate uint8

const (
	proceed   fate = iota
	fail           // it has no effect, and returns an error
	loseReply      // it has its effect, but the caller does not hear of it
	die
)

// faults is what may go wrong in a history.
type faults struct {
	rate                                   float64 // for each call that changes something; reads get a quarter of it
	crashes, pauses, errors, replies, cuts bool
	longPause                              time.Duration
}

// process is one life of a program.
type process struct {
	*scheduler
	id          int
	dead        bool
	pausedUntil time.Time
	failing     int // how many more calls fail, in an outage
	troubled    bool
}

// call is a call that waits for its turn.
type call struct {
	process *process
	text    string
	changes bool
	turn    chan fate
}

// scheduler lets one call run at a time. All its choices come from one seed, and none from the order in which goroutines arrive.
type scheduler struct {
	random *rand.Rand
	faults faults
	stays  float64 // the chance that the process which made the last call makes the next

	onDeath    func(*process)
	onPowerCut func()

	mu        sync.Mutex
	waiting   []*call
	arrived   chan struct{}
	processes []*process
	last      *process
	step      int
	trace     []string
}

func newScheduler(random *rand.Rand) *scheduler {
	return &scheduler{random: random, stays: pick(random, 0.5, 0.9, 0.98), arrived: make(chan struct{}, 1), onDeath: func(*process) {}}
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func (s *scheduler) start() *process {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := &process{scheduler: s, id: len(s.processes)}
	s.processes = append(s.processes, p)
	return p
}

// await returns when it is the call's turn.
func (p *process) await(changes bool, words ...string) fate {
	c := &call{process: p, text: strings.Join(words, " "), changes: changes, turn: make(chan fate, 1)}
	p.mu.Lock()
	if p.dead {
		p.mu.Unlock()
		return die
	}
	p.waiting = append(p.waiting, c)
	p.mu.Unlock()
	p.wake()
	return <-c.turn
}

func (s *scheduler) wake() {
	select {
	case s.arrived <- struct{}{}:
	default:
	}
}

func (s *scheduler) note(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.trace = append(s.trace, fmt.Sprintf(format, args...))
}

// patience is far longer than any history takes that makes progress.
const patience = 2 * time.Hour

// run runs programs side by side until all have returned. It reports false if they never do.
func (s *scheduler) run(programs ...func()) bool {
	var running sync.WaitGroup
	for _, program := range programs {
		running.Go(program)
		synctest.Wait()
	}
	finished := make(chan struct{})
	go func() {
		running.Wait()
		close(finished)
	}()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		// Time passes with each call, so that no two timers are set for the same moment.
		time.Sleep(time.Duration(1 + s.random.Int64N(int64(time.Millisecond))))
		synctest.Wait()
		if c := s.choose(); c != nil {
			s.release(c)
			synctest.Wait()
			continue
		}
		select {
		case <-finished:
			return true
		default:
		}
		s.idle()
	}
	s.killAll()
	<-finished
	return false
}

// idle waits until a call may be able to run.
func (s *scheduler) idle() {
	select {
	case <-s.arrived: // It comes from a call that has been seen already.
	default:
	}
	pause := time.Minute
	for _, c := range s.waiting {
		pause = min(pause, time.Until(c.process.pausedUntil))
	}
	select {
	case <-s.arrived:
	case <-time.After(pause):
	}
}

func (s *scheduler) choose() *call {
	slices.SortStableFunc(s.waiting, func(a, b *call) int { return cmp.Or(a.process.id-b.process.id, strings.Compare(a.text, b.text)) })
	var ready, ofLast []*call
	for _, c := range s.waiting {
		if !time.Now().Before(c.process.pausedUntil) {
			ready = append(ready, c)
			if c.process == s.last {
				ofLast = append(ofLast, c)
			}
		}
	}
	if len(ofLast) > 0 && s.random.Float64() < s.stays {
		ready = ofLast
	}
	if len(ready) == 0 {
		return nil
	}
	return pick(s.random, ready...)
}

// release lets a call run, unless a fault comes first.
func (s *scheduler) release(c *call) {
	p := c.process
	outcome := proceed
	remark := ""
	s.step++
	s.last = p
	rate := s.faults.rate
	if !c.changes {
		rate /= 4
	}
	if s.random.Float64() < rate {
		switch kind := s.random.IntN(9); {
		case kind < 2 && s.faults.crashes:
			s.note("process %d is killed", p.id)
			s.kill(p)
			return
		case kind >= 2 && kind < 5 && s.faults.pauses:
			pause := time.Duration(s.random.Int64N(int64(s.faults.longPause)))
			s.note("process %d is paused for %s before %s", p.id, pause, c.text)
			p.pausedUntil = time.Now().Add(pause)
			p.troubled = true
			return
		case kind == 5 && s.faults.errors:
			p.failing = pick(s.random, 1, 1, 1, 3, 20)
		case kind > 5 && s.faults.replies:
			outcome = loseReply
			remark = " (the reply is lost)"
			p.troubled = true
		case kind > 5 && s.faults.cuts:
			s.cutPower()
			return
		}
	}
	if p.failing > 0 {
		p.failing--
		outcome = fail
		remark = " (fails)"
		p.troubled = true
	}
	s.trace = append(s.trace, fmt.Sprint("  ", p.id, ": ", c.text, remark))
	s.waiting = slices.DeleteFunc(s.waiting, func(other *call) bool { return other == c })
	c.turn <- outcome
}

// kill ends a process. Its goroutines unwind, but nothing that they do has any effect.
func (s *scheduler) kill(p *process) {
	s.mu.Lock()
	p.dead = true
	var calls []*call
	s.waiting = slices.DeleteFunc(s.waiting, func(c *call) bool {
		if c.process == p {
			calls = append(calls, c)
		}
		return c.process == p
	})
	s.mu.Unlock()
	s.onDeath(p)
	for _, c := range calls {
		c.turn <- die
	}
	synctest.Wait()
}

func (s *scheduler) killAll() {
	for _, p := range slices.Clone(s.processes) {
		if !p.dead {
			s.kill(p)
		}
	}
}

func (s *scheduler) cutPower() {
	s.note("the power is cut")
	s.killAll()
	s.onPowerCut()
}
