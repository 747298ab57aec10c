package command

import (
	"cmp"
	"regexp"
	"strconv"

	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/cache"
	"vonk/internal/engine/server/session"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
)

// bindTable returns the plan of a table or view.
func (r runner) bindTable(name []string) (plan.Node, error) { return r.bind(&ast.Table{Name: name}) }

// levelName matches Spark's names of storage levels, except OFF_HEAP. Its groups are the copies of a level on disk,
// the base name of a level in memory, its _SER, and its copies.
var levelName = regexp.MustCompile(`^(?:DISK_ONLY(?:_([23]))?|(MEMORY_ONLY|MEMORY_AND_DISK)(_SER)?(?:_(2))?)$`)

func parseLevel(name string) (cache.Level, error) {
	match := levelName.FindStringSubmatch(name)
	switch {
	case name == "":
		return cache.DefaultLevel, nil
	case name == "OFF_HEAP":
		return cache.Level{Disk: true, Memory: true, OffHeap: true, Replication: 1}, nil
	case match == nil:
		return cache.Level{}, sparkerr.IllegalArgument.New("INVALID_STORAGE_LEVEL",
			"%q is not a storage level. Use one such as MEMORY_ONLY, MEMORY_AND_DISK or DISK_ONLY.", name)
	}
	memoryLevel := match[2]
	isSerialized := match[3] != ""
	copies, _ := strconv.Atoi(cmp.Or(match[1], match[4], "1"))
	return cache.Level{
		Disk:         memoryLevel != "MEMORY_ONLY",
		Memory:       memoryLevel != "",
		Deserialized: memoryLevel != "" && !isSerialized,
		Replication:  copies,
	}, nil
}

func (r runner) cacheTable(statement *ast.CacheTable) error {
	level, err := parseLevel(statement.Level)
	if err != nil {
		return err
	}
	if statement.Query != nil {
		if err := r.createView(&ast.CreateView{Name: statement.Name, Scope: ast.TempView, Query: statement.Query}); err != nil {
			return err
		}
	}
	rows, err := r.persist(statement.Name, level)
	if err != nil || statement.Lazy {
		return err
	}
	_, err = r.Run(r.ctx, rows, discard)
	return err
}

func (r runner) persist(name []string, level cache.Level) (plan.Node, error) {
	rows, err := r.bindTable(name)
	if err == nil {
		r.Persist(rows, level, "In-memory table "+name[len(name)-1])
	}
	return rows, err
}

func (r runner) uncacheTable(statement *ast.UncacheTable) error {
	if statement.Name == nil {
		r.ClearCache()
		return nil
	}
	rows, err := r.bindTable(statement.Name)
	if err == nil {
		r.Unpersist(rows)
	} else if statement.IfExists && isMissing(err) {
		return nil
	}
	return err
}

// uncacheName frees what is cached under a name that is about to be dropped or renamed.
func (r runner) uncacheName(name []string) {
	_ = r.uncacheTable(&ast.UncacheTable{Name: name}) // A name that no longer resolves has nothing that could be found again.
}

func (r runner) refresh(statement *ast.Refresh) error {
	if statement.Table == nil {
		return r.Refresh(r.ctx, statement.Path)
	}
	rows, err := r.bindTable(statement.Table)
	if err != nil {
		return err
	}
	for _, t := range session.Tables(rows) {
		for _, root := range t.Layout().Roots {
			if err := r.Refresh(r.ctx, root); err != nil {
				return err
			}
		}
	}
	return r.refreshIfView(statement.Table)
}

func (r runner) refreshIfView(name []string) error {
	if view, views := r.FindView(name); view != nil {
		return r.RefreshView(r.ctx, view, views)
	}
	return nil
}
