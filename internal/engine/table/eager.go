package table

import "vonk/internal/engine/data/vector"

// Eager returns the Reader of a format that decodes whole rows. next returns nil at the end, and closer may be nil.
func Eager(task *Task, next func() (*vector.Batch, error), closer func() error) Reader {
	return &eager{task: task, next: next, closer: closer}
}

type eager struct {
	task   *Task
	next   func() (*vector.Batch, error)
	closer func() error
	batch  *vector.Batch
}

func (r *eager) Next() (n int, err error) {
	for {
		r.batch, err = r.next()
		if r.batch == nil || err != nil {
			return 0, err
		}
		if r.batch.Len > 0 {
			return r.batch.Len, nil
		}
	}
}

func (r *eager) Column(col int, rows []int32) (*vector.Vector, error) {
	if rows == nil {
		return r.batch.Cols[col], nil
	}
	return r.batch.Cols[col].Select(r.task.Arena, rows), nil
}

func (r *eager) Close() error {
	if r.closer == nil {
		return nil
	}
	return r.closer()
}
