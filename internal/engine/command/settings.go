package command

import (
	"maps"
	"slices"

	"vonk/internal/engine/ast"
	"vonk/internal/engine/conf"
	"vonk/internal/engine/session"
	"vonk/internal/eventlog"
)

func (r runner) set(set *ast.SetConf) (*ast.Resolved, error) {
	if set.Value != nil {
		if err := r.Set(set.Key, *set.Value); err != nil {
			return nil, err
		}
	}
	settings := r.Conf()
	row := func(key string) []any {
		value, ok := settings.Get(key)
		if !ok {
			value = "<undefined>"
		}
		return []any{key, eventlog.Redact(key, value)}
	}
	var rows [][]any
	switch {
	case set.Verbose:
		for _, entry := range conf.Declared() {
			rows = append(rows, append(row(entry.Key), entry.Doc, ""))
		}
		return session.Rows(heading("key", "value", "meaning", "Since version"), rows...), nil
	case set.Key != "":
		rows = append(rows, row(set.Key))
	default:
		for _, key := range slices.Sorted(maps.Keys(settings.Values())) {
			rows = append(rows, row(key))
		}
	}
	return session.Rows(heading("key", "value"), rows...), nil
}

func (r runner) reset(reset *ast.ResetConf) error {
	if reset.Key == "" {
		r.ResetAll()
		return nil
	}
	return r.Reset(reset.Key)
}
