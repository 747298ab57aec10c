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

// Local joins inputs that belong to one task, within its memory. If the build side is too large, both sides
// go to spill partitions, which are joined pair by pair with the smaller one as the build side. What
// partitioning cannot shrink (one huge key, or a join without keys) is built a piece at a time.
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
	switch {
	case l.spec.BuildLeft:
		return l.join(p, left, right, 0, emit)
	case l.spec.NullAware:
		return l.joinNullAware(p, right, left, emit)
	}
	return l.join(p, right, left, 0, emit)
}

// joinNullAware serves NOT IN. It looks for NULL keys as the build side passes, since that side may then spill.
func (l *Local) joinNullAware(p *prober, build, probe exec.Input, emit kernel.Emit) error {
	var hasBuildRows, hasNullKey bool
	keys := eval.Compile(l.spec.Right.Keys, l.spec.Right.Columns)
	watchedBuild := func(emit kernel.Emit) error {
		return build(func(batch *vector.Batch) error {
			cols, err := keys.Eval(l.task.Context, batch)
			if err != nil {
				return err
			}
			hasBuildRows = true
			hasNullKey = hasNullKey || vector.NullsOf(l.task.Arena, batch.Len, cols...) != nil
			return emit(batch)
		})
	}
	knownProbe := func(emit kernel.Emit) error { return p.withoutUnknownRows(probe, hasBuildRows, hasNullKey)(emit) }
	return l.join(p, watchedBuild, knownProbe, 0, emit)
}

// Merge joins two inputs that are sorted by their keys, a range of keys at a time.
func (l *Local) Merge(left, right *sorting.Cursor, emit kernel.Emit) error {
	for {
		bound, err := sorting.NextKey(l.task.BatchSize, left, right)
		if bound == nil {
			return err
		}
		if err := l.Join(left.UpTo(bound), right.UpTo(bound), emit); err != nil {
			return err
		}
	}
}

func (l *Local) fits(rows *vector.Batch) bool {
	size := rows.Size() + Overhead(int64(rows.Len))
	return size < exec.MaxBuffer && l.memory.Resize(size)
}

// join joins in memory if the build side fits, and otherwise through spill partitions of the given level.
func (l *Local) join(p *prober, build, probe exec.Input, level int, emit kernel.Emit) error {
	defer l.memory.Release()
	buildSide, probeSide := p.Sides()
	rows := vector.NewBatch(nil, plan.TypesOf(buildSide.Columns), 0)
	var spilledBuild *spilledSide
	err := build(func(batch *vector.Batch) error {
		if spilledBuild != nil {
			return spilledBuild.add(batch)
		}
		rows.Append(batch)
		if l.fits(rows) {
			return nil
		}
		spilledBuild = newSpilledSide(l.task, buildSide, level)
		err := l.task.EmitAll(rows, spilledBuild.add)
		rows = nil
		l.memory.Release()
		return err
	})
	if err != nil {
		return err
	}
	if spilledBuild == nil {
		return l.buildAndProbe(p, rows, probe, emit)
	}

	defer spilledBuild.Close()
	if err := spilledBuild.Finish(); err != nil {
		return err
	}
	spilledProbe := newSpilledSide(l.task, probeSide, level)
	defer spilledProbe.Close()
	if err := probe(spilledProbe.add); err != nil {
		return err
	}
	if err := spilledProbe.Finish(); err != nil {
		return err
	}
	return l.joinPartitions(p, spilledBuild, spilledProbe, level, emit)
}

// spilledSide is one side of a join, divided on disk by its keys.
type spilledSide struct {
	*exec.SpillPartitions
	ctx  *kernel.Context
	keys *eval.Program
	rows int64
}

func newSpilledSide(t *exec.Task, side Side, level int) *spilledSide {
	return &spilledSide{
		SpillPartitions: exec.NewSpillPartitions(t, plan.TypesOf(side.Columns), level),
		ctx:             t.Context,
		keys:            eval.Compile(side.Keys, side.Columns),
	}
}

func (s *spilledSide) add(batch *vector.Batch) error {
	keys, err := s.keys.Eval(s.ctx, batch)
	if err != nil {
		return err
	}
	s.rows += int64(batch.Len)
	return s.Add(batch, keys)
}

func (l *Local) joinPartitions(p *prober, buildSide, probeSide *spilledSide, level int, emit kernel.Emit) (err error) {
	for i, build := range buildSide.Runs {
		probe := probeSide.Runs[i]
		// A partition that got all the rows probably has one key, and would get them all again.
		mayShrink := build.Rows < buildSide.rows && level < exec.MaxSpillLevels
		partitionProber := p
		if probe.Rows < build.Rows && p.MayBuildLeft() {
			partitionProber = l.prober(!p.BuildLeft)
			build, probe = probe, build
		}

		if mayShrink {
			err = l.join(partitionProber, build.Replay, probe.Replay, level+1, emit)
		} else {
			err = l.joinInPieces(partitionProber, build, probe, emit)
		}
		if err != nil {
			return err
		}
	}
	return nil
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

// joinInPieces reads the probe run once for each piece of the build run that fits in memory. Only after the last piece
// is it known which probe rows have no match, so those take one more pass.
func (l *Local) joinInPieces(p *prober, build, probe *exec.Run, emit kernel.Emit) error {
	defer l.memory.Release()
	matched := vector.NewBitmap(nil, int(probe.Rows))
	batchStart := 0 // the position of the current batch in the probe run
	replayProbe := func(emit kernel.Emit) error {
		batchStart = 0
		return probe.Replay(func(batch *vector.Batch) error {
			err := emit(batch)
			batchStart += batch.Len
			return err
		})
	}
	p.onMatch = func(rows []int32) error {
		for _, row := range rows {
			if p.Type == plan.LeftSingle && matched.Get(batchStart+int(row)) {
				return ErrTooManySubqueryRows
			}
			matched.Set(batchStart + int(row))
		}
		return nil
	}
	defer func() { p.onMatch = nil }()

	buildSide, _ := p.Sides()
	err := l.forEachPiece(build, buildSide, func(piece *vector.Batch) error { return l.buildAndProbe(p, piece, replayProbe, emit) })
	probeIsLeft := !p.BuildLeft
	if err != nil || !p.emitsUnpaired(probeIsLeft) {
		return err
	}
	return replayProbe(func(batch *vector.Batch) error {
		matchedRows := setBits(l.task.Arena, matched, batchStart, batch.Len)
		return emitIfAny(p.unpaired(l.task.Arena, batch, matchedRows, probeIsLeft), emit)
	})
}

// forEachPiece cuts a run into pieces that each fill the available memory, and gives them to use, which may keep them.
func (l *Local) forEachPiece(run *exec.Run, side Side, use func(piece *vector.Batch) error) error {
	columns := plan.TypesOf(side.Columns)
	piece := vector.NewBatch(nil, columns, 0)
	err := run.Replay(func(batch *vector.Batch) error {
		piece.Append(batch)
		if l.fits(piece) {
			return nil
		}
		full := piece
		piece = vector.NewBatch(nil, columns, 0)
		return use(full)
	})
	if err != nil || piece.Len == 0 {
		return err
	}
	return use(piece)
}
