package command

import (
	"maps"
	"slices"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/run/redaction"
	"vonk/internal/engine/server/session"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/eventlog"
)

// reducerKeys are Hadoop's names for the number of shuffle partitions. SET treats them as Spark's, but conf.set does not.
var reducerKeys = []string{"mapred.reduce.tasks", "mapreduce.job.reduces"}

// assign runs SET key=value.
func (r runner) assign(key, value string) (*ast.Resolved, error) {
	if err := r.checkNotVariable(key); err != nil {
		return nil, err
	}
	if err := r.Set(strings.TrimPrefix(key, "hivevar:"), value); err != nil {
		return nil, err
	}
	return session.Rows(resultSchema("key", "value"), []any{key, eventlog.Redact(key, value)}), nil
}

func (r runner) set(set *ast.SetConf) (*ast.Resolved, error) {
	key := set.Key
	if slices.Contains(reducerKeys, key) {
		key = conf.ShufflePartitions.Key
	}
	if set.Value != nil {
		return r.assign(key, *set.Value)
	}
	settings := r.Conf()
	row := func(key string) []any {
		value, ok := settings.Get(key)
		if !ok {
			value = "<undefined>"
		}
		return []any{key, redaction.Option(settings, key, value)}
	}
	var rows [][]any
	switch {
	case set.Verbose:
		for _, entry := range conf.Declared() {
			rows = append(rows, append(row(entry.Key), entry.Doc, ""))
		}
		return session.Rows(resultSchema("key", "value", "meaning", "Since version"), rows...), nil
	case key != "":
		rows = append(rows, row(key))
	default:
		for _, key := range slices.Sorted(maps.Keys(settings.Values())) {
			rows = append(rows, row(key))
		}
	}
	return session.Rows(resultSchema("key", "value"), rows...), nil
}

func (r runner) reset(reset *ast.ResetConf) error {
	if reset.Key == "" {
		r.ResetAll()
		return nil
	}
	return r.Reset(reset.Key)
}
