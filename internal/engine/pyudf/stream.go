package pyudf

import (
	"vonk/internal/engine/ast"
	"vonk/internal/engine/kernel"
	"vonk/internal/engine/types"
	"vonk/internal/engine/vector"
)

// stream is a function that takes an iterator of batches and gives one.
type stream struct {
	*instance
	running bool
	asked   bool // it waits for a batch
}

// advance hands on the function's results until it asks for input, or returns.
func (s *stream) advance(emit kernel.Emit) error {
	if !s.running || s.asked {
		return nil
	}
	done, err := s.worker.await(s.decoding(emit))
	s.running, s.asked = !done, !done
	return err
}

func (s *stream) begin() error {
	s.running = true
	return s.worker.send(tagStream, s.number)
}

// push gives the function a batch, unless it has returned. It works on it while the caller goes on.
func (s *stream) push(b *vector.Batch, emit kernel.Emit) error {
	if err := s.advance(emit); err != nil || !s.running {
		return err
	}
	parts, err := s.encode(b)
	if err != nil {
		return err
	}
	s.asked = false
	return s.worker.send(tagBatch, s.number, parts...)
}

// finish ends the function's input, and takes the rest of its results.
func (s *stream) finish(emit kernel.Emit) error {
	if err := s.advance(emit); err != nil || !s.running {
		return err
	}
	s.running, s.asked = false, false
	return s.worker.request(s.decoding(emit), tagNoMore, s.number)
}

// answer gets a result for each row of b now. A function that reads ahead before it answers is
// told that its input has ended, and is called anew for the next batch.
func (s *stream) answer(b *vector.Batch, results *column) error {
	wanted := results.rows + b.Len
	if !s.running {
		if err := s.begin(); err != nil {
			return err
		}
	}
	if err := s.push(b, results.add); err != nil {
		return err
	}
	if err := s.advance(results.add); err != nil || results.rows >= wanted {
		return err
	}
	return s.finish(results.add)
}

// Transform binds the function of mapInPandas or mapInArrow to the schema of its input.
func (b Binder) Transform(fn *ast.PythonFunction, input *types.Type) (*kernel.Transform, error) {
	f, err := b.bind(fn, fn.ReturnType, []*types.Type{input}, "map")
	if err != nil {
		return nil, err
	}
	return &kernel.Transform{Node: f.node, Name: fn.Name, Variant: f.variant(), Start: func(ctx *kernel.Context, emit kernel.Emit) (kernel.Stream, error) {
		in, err := f.define(ctx, true)
		if err != nil {
			return nil, err
		}
		m := &mapper{stream: stream{instance: in}, emit: emitInPieces(emit), pending: vector.NewBatch(nil, input.Children(), 0)}
		return m, m.begin()
	}}, nil
}

// maxPendingBytes bounds the rows that are gathered for one message.
const maxPendingBytes = 32 << 20

// mapper gathers rows into batches of the size that Spark gives the function.
type mapper struct {
	stream
	emit    kernel.Emit
	pending *vector.Batch
}

func (m *mapper) Push(b *vector.Batch) error {
	for lo := 0; lo < b.Len && m.running; {
		hi := min(b.Len, lo+m.maxRows-m.pending.Len)
		m.pending.Append(b.Slice(nil, lo, hi))
		lo = hi
		if m.pending.Len == m.maxRows || m.pending.Size() > maxPendingBytes {
			if err := m.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *mapper) flush() error {
	if m.pending.Len == 0 {
		return nil
	}
	err := m.push(m.pending, m.emit)
	m.pending = emptied(m.pending)
	return err
}

func (m *mapper) Finish() error {
	if err := m.flush(); err != nil {
		return err
	}
	return m.finish(m.emit)
}

// emptied returns b without rows, and without its memory if that alone would count as a full message.
func emptied(b *vector.Batch) *vector.Batch {
	if b.Size() > maxPendingBytes/2 {
		for i, col := range b.Cols {
			b.Cols[i] = vector.New(nil, col.Type, 0)
		}
	}
	b.Reset()
	return b
}
