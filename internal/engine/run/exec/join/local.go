package join

import (
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/memory"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/eval"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/sorting"
)

// Local joins inputs that are one task's own, within its memory. If the side to build is too large,
// both are divided by key on disk, and joined part by part with the smaller part built. What no
// division shrinks, one huge key or a join without keys, is built a piece at a time.
type Local struct {
	task    *exec.Task
	spec    Spec
	memory  *memory.Reservation
	probers map[bool]*prober // by BuildLeft
}

// NewLocal returns a joiner for any number of pairs of inputs.
func NewLocal(t *exec.Task, spec Spec) *Local {
	return &Local{task: t, spec: spec, memory: t.Reserve(), probers: map[bool]*prober{}}
}

func (l *Local) prober(buildLeft bool) *prober {
	if l.probers[buildLeft] == nil {
		spec := l.spec
		spec.BuildLeft = buildLeft
		l.probers[buildLeft] = newProber(l.task, spec)
	}
	return l.probers[buildLeft]
}

// Join joins two inputs.
func (l *Local) Join(left, right exec.Input, emit kernel.Emit) error {
	p := l.prober(l.spec.BuildLeft)
	if l.spec.BuildLeft {
		return l.join(p, left, right, 0, emit)
	}
	if !l.spec.NullAware {
		return l.join(p, right, left, 0, emit)
	}
	var anyRow, anyNull bool
	keys := eval.Compile(l.spec.Right.Keys, l.spec.Right.Columns)
	build := func(emit kernel.Emit) error {
		return right(func(batch *vector.Batch) error {
			cols, err := keys.Eval(l.task.Context, batch)
			if err != nil {
				return err
			}
			anyRow = true
			anyNull = anyNull || vector.NullsOf(l.task.Arena, batch.Len, cols...) != nil
			return emit(batch)
		})
	}
	probe := func(emit kernel.Emit) error { return p.withoutUnknowns(left, anyRow, anyNull)(emit) }
	return l.join(p, build, probe, 0, emit)
}

// Merge joins two inputs that are sorted by their keys, a range of keys at a time.
func (l *Local) Merge(left, right *sorting.Cursor, emit kernel.Emit) error {
	for {
		bound, err := sorting.NextKey(l.task.BatchSize, left, right)
		if bound == nil {
			return err
		}
		if err := l.Join(left.Through(bound), right.Through(bound), emit); err != nil {
			return err
		}
	}
}

func (l *Local) fits(rows *vector.Batch) bool {
	size := rows.Size() + Overhead(int64(rows.Len))
	return size < exec.MaxBuffer && l.memory.Resize(size)
}

// maxLevels of fans divide any set of keys.
const maxLevels = 6

func (l *Local) join(p *prober, build, probe exec.Input, level int, emit kernel.Emit) error {
	defer l.memory.Release()
	buildSide, probeSide := p.Sides()
	rows := vector.NewBatch(nil, plan.TypesOf(buildSide.Columns), 0)
	var built *exec.Fan
	var spill kernel.Emit
	err := build(func(batch *vector.Batch) error {
		if built != nil {
			return spill(batch)
		}
		rows.Append(batch)
		if l.fits(rows) {
			return nil
		}
		built, spill = l.fan(buildSide, level)
		defer l.memory.Release()
		held := rows
		rows = nil
		return l.task.EmitAll(held, spill)
	})
	if err != nil {
		return err
	}
	if built == nil {
		return l.buildAndProbe(p, rows, probe, emit)
	}
	defer built.Close()
	probing, spill := l.fan(probeSide, level)
	defer probing.Close()
	for _, step := range []func() error{built.Finish, func() error { return probe(spill) }, probing.Finish} {
		if err := step(); err != nil {
			return err
		}
	}
	return l.joinRuns(p, built, probing, level, emit)
}

func (l *Local) fan(side Side, level int) (*exec.Fan, kernel.Emit) {
	fan := exec.NewFan(l.task, plan.TypesOf(side.Columns), level)
	keys := eval.Compile(side.Keys, side.Columns)
	return fan, func(batch *vector.Batch) error {
		cols, err := keys.Eval(l.task.Context, batch)
		if err != nil {
			return err
		}
		return fan.Add(batch, cols)
	}
}

func (l *Local) joinRuns(p *prober, built, probing *exec.Fan, level int, emit kernel.Emit) (err error) {
	var total int64
	for _, run := range built.Runs {
		total += run.Rows
	}
	for i := 0; i < len(built.Runs) && err == nil; i++ {
		part := p
		build := built.Runs[i]
		probe := probing.Runs[i]
		divided := build.Rows < total && level < maxLevels
		if probe.Rows < build.Rows && p.MayBuildLeft() {
			part, build, probe = l.prober(!p.BuildLeft), probe, build
		}
		if divided {
			err = l.join(part, build.Replay, probe.Replay, level+1, emit)
		} else {
			err = l.joinPieces(part, build, probe, emit)
		}
	}
	return err
}

func (l *Local) buildAndProbe(p *prober, rows *vector.Batch, probe exec.Input, emit kernel.Emit) error {
	table, err := Build(l.task.Context, p.Spec, rows)
	if err != nil {
		return err
	}
	p.use(table, emit)
	defer func() { p.table = nil }()
	if err := probe(p.probe); err != nil || !p.HasTail() {
		return err
	}
	return Tail(l.task, p.Spec, table, p.matched, 0, table.Len, emit)
}

// joinPieces reads the probing run once for each piece of the other that fits in memory.
func (l *Local) joinPieces(p *prober, build, probe *exec.Run, emit kernel.Emit) error {
	defer l.memory.Release()
	matched, first := vector.NewBitmap(nil, int(probe.Rows)), 0
	counted := func(emit kernel.Emit) error {
		first = 0
		return probe.Replay(func(batch *vector.Batch) error {
			defer func() { first += batch.Len }()
			return emit(batch)
		})
	}
	p.onMatch = func(rows []int32) error {
		for _, row := range rows {
			if p.Type == plan.LeftSingle && matched.Get(first+int(row)) {
				return errSecondMatch
			}
			matched.Set(first + int(row))
		}
		return nil
	}
	defer func() { p.onMatch = nil }()
	side, _ := p.Sides()
	piece := vector.NewBatch(nil, plan.TypesOf(side.Columns), 0)
	flush := func() error {
		defer func() { piece = vector.NewBatch(nil, plan.TypesOf(side.Columns), 0) }()
		return l.buildAndProbe(p, piece, counted, emit)
	}
	err := build.Replay(func(batch *vector.Batch) error {
		piece.Append(batch)
		if l.fits(piece) {
			return nil
		}
		return flush()
	})
	if err == nil && piece.Len > 0 {
		err = flush()
	}
	if err != nil || !p.givesAlone(!p.BuildLeft) {
		return err
	}
	return counted(func(batch *vector.Batch) error {
		return emitAny(p.alone(l.task.Arena, batch, setAmong(l.task.Arena, matched, first, batch.Len), !p.BuildLeft), emit)
	})
}
