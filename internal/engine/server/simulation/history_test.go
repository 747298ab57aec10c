package simulation

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/run/schedule"
	"vonk/internal/engine/server/application"
	"vonk/internal/engine/server/catalog"
	"vonk/internal/engine/server/command"
	"vonk/internal/engine/server/session"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/engine/warning"
	"vonk/internal/storage"
)

// lease is how long a claim in a bucket outlives its holder.
const lease = 30 * time.Second

// history is the run of one seed.
type history struct {
	*scheduler
	workload *workload
	disk     *disk
	bucket   *bucket
	place    interface {
		storeOf(*process) storage.Store
		files() []string
	}

	events    []*event
	deletions []*event // of statements that delete files
	problems  []string
}

func newHistory(seed uint64) *history {
	random := rand.New(rand.NewPCG(seed, 0))
	often := func() bool { return random.IntN(4) > 0 }
	h := &history{scheduler: newScheduler(random)}
	h.workload = &workload{random: random, format: pick(random, "parquet", "parquet", "delta"), named: random.IntN(2) == 0}
	h.workload.drops = h.workload.named && random.IntN(2) == 0
	h.faults = faults{rate: pick(random, 0, 0.005, 0.015, 0.04), crashes: often(), pauses: often(), errors: often()}
	onMove := func(mover, writer *process) {
		if mover != writer {
			h.report("process %d finishes a write of process %d", mover.id, writer.id)
		}
	}
	if random.IntN(2) == 0 {
		h.disk = newDisk()
		h.place = h.disk
		h.workload.root = diskRoot
		h.disk.onMove = onMove
		h.faults.cuts = often()
		h.faults.longPause = time.Second
		h.faults.rate /= 3 // A disk takes that many more calls.
		h.onDeath = h.disk.unlockAll
		h.onPowerCut = h.afterPowerCut
		return h
	}
	h.bucket = newBucket()
	h.place = h.bucket
	h.workload.root = bucketRoot
	h.bucket.onMove = onMove
	h.faults.replies = often()
	h.faults.longPause = 3 * lease
	if h.workload.format == "delta" && h.workload.drops {
		// Delta's protocol has no way to stop a commit that stalls until its table has been dropped and made again.
		h.faults.longPause = lease / 10
	}
	return h
}

func (h *history) report(format string, args ...any) {
	h.note("PROBLEM: "+format, args...)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.problems = append(h.problems, fmt.Sprintf(format, args...))
}

// processKey is the setting by which the driver of sim:// knows who is calling.
const processKey = "simulation.process"

func (h *history) driver(_ context.Context, _ string, settings map[string]string) (storage.Store, error) {
	id, err := strconv.Atoi(settings[processKey])
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.place.storeOf(h.processes[id]), err
}

// user runs statements one after the other, and starts a new process when one dies.
type user struct {
	*history
	engine  *schedule.Engine
	process *process
	session *session.Session
}

func (h *history) newUser() *user {
	return &user{history: h, engine: schedule.NewEngine(schedule.Options{Cores: 1, MemoryBytes: 1 << 28})}
}

// begin waits for the user's turn to start a statement.
func (u *user) begin() {
	for u.process == nil || u.process.await(false, "starts a statement") == die {
		u.process = u.start()
		settings, _ := conf.Conf{}.With(processKey, strconv.Itoa(u.process.id))
		settings, _ = settings.With(catalog.Warehouse.Key, u.workload.root+"/warehouse")
		u.session = session.NewHost(&application.Application{Engine: u.engine, Settings: settings}).NewSession()
	}
	u.process.troubled = u.process.failing > 0
}

func (u *user) context() context.Context {
	return warning.SendTo(context.Background(), func(string) {})
}

func (u *user) record(e *event) *event {
	e.start, e.end = u.step, math.MaxInt
	u.events = append(u.events, e)
	u.note("process %d begins: %s", u.process.id, e.text)
	return e
}

// write runs a statement that changes the table.
func (u *user) write(choose func() statement) error {
	u.begin()
	s := choose()
	e := u.record(&event{text: s.text, apply: s.apply})
	if s.deletes {
		u.deletions = append(u.deletions, e)
	}
	_, err := command.Run(u.context(), u.session, s.command)
	e.end = u.step
	switch {
	case u.process.dead:
		return errDead
	case err == nil:
		e.outcome = succeeded
	case !leavesOutcomeOpen(err):
		e.outcome = failed
	}
	u.note("process %d ends: %s: %v", u.process.id, s.text, err)
	if err != nil && u.faults.rate == 0 && !isExpectedBesideOthers(err) && !u.meetsFilesOfDroppedTable(err) {
		u.report("with no faults, %s failed: %v", s.text, err)
	}
	return err
}

func leavesOutcomeOpen(err error) bool {
	return strings.Contains(err.Error(), "is committed") || strings.Contains(err.Error(), "may or may not")
}

// isExpectedBesideOthers reports whether a statement may fail in this way because of what others did to its table.
func isExpectedBesideOthers(err error) bool {
	expected := []string{
		"ALREADY_EXISTS", "TABLE_OR_VIEW_NOT_FOUND", "EXTRA_COLUMNS", "was dropped, renamed or replaced",
		"DELTA_PATH_EXISTS", "DELTA_CONCURRENT", "DELTA_METADATA",
	}
	return slices.ContainsFunc(expected, func(text string) bool { return strings.Contains(sparkerr.Condition(err)+err.Error(), text) })
}

// meetsFilesOfDroppedTable reports whether a new Delta table was refused its folder because a write to the dropped
// one has put files there since. As on Spark, they stay if that write is killed, and have to be removed by hand.
func (h *history) meetsFilesOfDroppedTable(err error) bool {
	if sparkerr.Condition(err) != "DELTA_CREATE_TABLE_WITH_NON_EMPTY_LOCATION" {
		return false
	}
	return slices.ContainsFunc(h.events, func(drop *event) bool {
		isDrop := strings.HasPrefix(drop.text, "DROP TABLE") || strings.Contains(drop.text, "RENAME")
		return isDrop && drop.outcome != failed && slices.ContainsFunc(h.events, func(write *event) bool {
			return write != drop && !write.isRead && write.outcome != succeeded && write.start <= drop.end && drop.start <= write.end
		})
	})
}

// read reads the table of one name, and records what it saw.
func (u *user) read(name int) (table, error) {
	u.begin()
	var seen table
	e := u.record(&event{text: "read " + tableNames[name], isRead: true, outcome: failed})
	e.apply = func(s state) (state, bool) { return s, s[name] == seen }
	seen, err := u.collect(u.workload.query(name, u.random.IntN(3) == 0))
	e.end = u.step
	if u.process.dead {
		return seen, errDead
	}
	u.note("process %d ends: %s: %v, %v", u.process.id, e.text, seen, err)
	besideDeletion := slices.ContainsFunc(u.deletions, func(other *event) bool { return other.end >= e.start })
	besideFailure := slices.ContainsFunc(u.events, func(other *event) bool { return !other.isRead && other.outcome != succeeded })
	if err == nil {
		e.outcome = succeeded
	} else if !u.process.troubled && !besideDeletion && !(besideFailure && u.faults.rate > 0) {
		u.report("a read failed for no reason: %v", err)
	}
	return seen, err
}

func (u *user) collect(query ast.Relation) (seen table, err error) {
	bound, err := u.session.Analyze(u.context(), query)
	if err != nil {
		missing := []string{"TABLE_OR_VIEW_NOT_FOUND"}
		if !u.workload.named {
			missing = []string{"PATH_NOT_FOUND", "UNABLE_TO_INFER_SCHEMA", "DELTA_MISSING_DELTA_TABLE"}
		}
		if slices.Contains(missing, sparkerr.Condition(err)) {
			err = nil
		}
		return table{}, err
	}
	rows, err := u.session.Collect(u.context(), bound.Plan)
	if err != nil {
		return table{}, err
	}
	seen = table{exists: true, column: bound.Plan.Output()[0].Name}
	for row := range rows.Len {
		write, isNumber := rows.Cols[0].Value(row).(int32)
		partition, _ := rows.Cols[1].Value(row).(int32)
		if !isNumber || seen.writes[partition]&(1<<write) != 0 {
			u.report("a read gave the row %v, which is doubled or was never written", rows.Row(row))
		}
		seen.writes[partition] |= 1 << write
	}
	return seen, nil
}

// afterPowerCut checks the history so far. Until a write is acknowledged, readers may have seen it and the cut undo it.
func (h *history) afterPowerCut() {
	h.check()
	h.disk.cutPower(h.random)
	unacknowledged := math.MaxInt
	for _, e := range h.events {
		if !e.isRead && e.outcome == open {
			unacknowledged = min(unacknowledged, e.start)
		}
	}
	h.events = slices.DeleteFunc(h.events, func(e *event) bool { return e.isRead && e.end >= unacknowledged })
}

func (h *history) check() {
	if !isExplained(h.events) {
		h.report("no order of the statements explains their results")
	}
}

// play runs the history, and returns what went wrong.
func (h *history) play() []string {
	storage.Register("sim", h.driver)
	var programs []func()
	for writer := range 2 + h.random.IntN(2) + 1 {
		u := h.newUser()
		statements := 2 + h.random.IntN(3)
		defer u.engine.Close()
		programs = append(programs, func() {
			for range statements {
				if writer > 0 {
					_ = u.write(h.workload.next)
				} else {
					_, _ = u.read(0)
				}
			}
			_, _ = u.read(0)
		})
	}
	if !h.run(programs...) {
		h.report("the processes never end")
	}
	h.recoverFromFaults()
	h.check()
	return h.problems
}

// recoverFromFaults checks that whatever the faults left does not stand in a new process's way.
func (h *history) recoverFromFaults() {
	h.faults = faults{}
	h.note("the faults end")
	time.Sleep(2 * lease)
	u := h.newUser()
	defer u.engine.Close()
	var last table
	var err error
	readAll := func() {
		if h.workload.drops && err == nil {
			_, err = u.read(1)
		}
		if err == nil {
			last, err = u.read(0)
		}
	}
	writeAgain := func() {
		readAll()
		if err != nil {
			return
		}
		if last.exists {
			err = u.write(func() statement { return h.workload.appendRows(last.column) })
		} else {
			err = u.write(h.workload.create)
		}
	}
	ended := h.run(writeAgain)
	if err == nil {
		h.checkCleanedUp()
	}
	if h.disk != nil {
		h.cutPower()
	}
	ended = ended && h.run(readAll)
	if !ended {
		err = errors.New("a statement never ends")
	}
	if err != nil && !h.meetsFilesOfDroppedTable(err) {
		h.report("after the faults have ended: %v", err)
	} else if h.workload.format != "delta" {
		h.checkFilesHold(last)
	}
}

// checkCleanedUp checks that a write has removed the staging areas and the record that others left.
func (h *history) checkCleanedUp() {
	for _, path := range h.place.files() {
		isOfTable := strings.HasPrefix(path, h.workload.path()+"/") || strings.Contains(path, "/.t.")
		if isOfTable && h.workload.format != "delta" && (strings.Contains(path, ".vonk-stage") || strings.HasSuffix(path, "change.json")) {
			h.report("%s is left behind", path)
		}
	}
}

// checkFilesHold checks that another program, which knows nothing of commits, finds a file for each row and no others.
func (h *history) checkFilesHold(t table) {
	visible := slices.DeleteFunc(h.place.files(), func(path string) bool {
		return !strings.HasPrefix(path, h.workload.path()+"/") || !isDataFile(path) || strings.Contains(path, "/.")
	})
	if len(visible) != t.rows() {
		h.report("other programs see %q, and the table is %v", visible, t)
	}
}
