package command

import (
	"regexp"

	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/cache"
	"vonk/internal/engine/server/session"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/engine/table"
)

// bindTable returns the plan of a table or view.
func (r runner) bindTable(name []string) (plan.Node, error) {
	table, err := r.Analyze(r.ctx, &ast.Table{Name: name})
	if err != nil {
		return nil, err
	}
	return table.Plan, nil
}

var levelName = regexp.MustCompile(`^(?:DISK_ONLY(?:_[23])?|(MEMORY_ONLY|MEMORY_AND_DISK)(_SER)?(?:_2)?)$`)

func parseLevel(name string) (cache.Level, error) {
	match := levelName.FindStringSubmatch(name)
	switch {
	case name == "":
		return cache.DefaultLevel, nil
	case name == "OFF_HEAP":
		return cache.Level{Disk: true, Memory: true, OffHeap: true, Replication: 1}, nil
	case match == nil:
		return cache.Level{}, sparkerr.IllegalArgument.New("INVALID_STORAGE_LEVEL", "%q is no storage level such as MEMORY_ONLY, MEMORY_AND_DISK or DISK_ONLY.", name)
	}
	level := cache.Level{Disk: match[1] != "MEMORY_ONLY", Memory: match[1] != "", Deserialized: match[1] != "" && match[2] == "", Replication: 1}
	if last := name[len(name)-1]; last == '2' || last == '3' {
		level.Replication = int(last - '0')
	}
	return level, nil
}

func (r runner) cacheTable(statement *ast.CacheTable) error {
	level, err := parseLevel(statement.Level)
	if err == nil && statement.Query != nil {
		err = r.createView(&ast.CreateView{Name: statement.Name, Scope: ast.TempView, Query: statement.Query})
	}
	if err != nil {
		return err
	}
	table, err := r.persist(statement.Name, level)
	if err != nil || statement.Lazy {
		return err
	}
	_, err = r.Run(r.ctx, table, discard)
	return err
}

func (r runner) persist(name []string, level cache.Level) (plan.Node, error) {
	table, err := r.bindTable(name)
	if err == nil {
		r.Persist(table, level, "In-memory table "+name[len(name)-1])
	}
	return table, err
}

func (r runner) uncacheTable(statement *ast.UncacheTable) error {
	if statement.Name == nil {
		r.ClearCache()
		return nil
	}
	table, err := r.bindTable(statement.Name)
	if err == nil {
		r.Unpersist(table)
	} else if statement.IfExists && sparkerr.Condition(err) == sparkerr.TableOrViewNotFound {
		return nil
	}
	return err
}

// forget frees what is cached under a name that is about to go. A name that no longer binds has
// nothing that could be found again.
func (r runner) forget(name []string) {
	_ = r.uncacheTable(&ast.UncacheTable{Name: name})
}

func (r runner) refresh(statement *ast.Refresh) error {
	if statement.Table == nil {
		return r.Refresh(r.ctx, statement.Path)
	}
	table, err := r.bindTable(statement.Table)
	if err != nil {
		return err
	}
	for _, root := range rootsOf(session.Tables(table)) {
		if err := r.Refresh(r.ctx, root); err != nil {
			return err
		}
	}
	if view, views := r.FindView(statement.Table); view != nil {
		return r.RefreshView(r.ctx, view, views)
	}
	return nil
}

func rootsOf(tables []table.Table) (roots []string) {
	for _, table := range tables {
		roots = append(roots, table.Layout().Roots...)
	}
	return roots
}
