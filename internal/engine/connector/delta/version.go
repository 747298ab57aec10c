package delta

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"regexp"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/table"
)

const (
	versionOption   = "versionAsOf"
	timestampOption = "timestampAsOf"

	microsPerMilli = 1000
)

var versionSuffix = regexp.MustCompile(`^(.+)@[vV](\d+)$`)

var versionInPath = conf.Declare("spark.databricks.delta.timeTravel.resolveOnIdentifier.enabled", "true", conf.Bool,
	"Reads a Delta path that ends in `@v3` as version 3 of the table.")

// withoutVersionSuffix rewrites a path such as /data/sales@v3, which is short for the option versionAsOf.
func withoutVersionSuffix(ref table.Ref) table.Ref {
	match := versionSuffix.FindStringSubmatch(ref.Paths[0])
	if match == nil || ref.Catalog != nil || !versionInPath.In(ref.Conf) {
		return ref
	}
	ref.Paths = []string{match[1]}
	ref.Options = maps.Collect(maps.All(ref.Options))
	ref.Options[versionOption] = match[2]
	return ref
}

// chooseVersion returns the version that a reader's options ask for, which without any is the latest.
func (l *tableLog) chooseVersion(ctx context.Context, given option.Map) (int64, error) {
	if l.latest < 0 {
		if _, err := l.store.Stat(ctx, l.root); errors.Is(err, fs.ErrNotExist) {
			return 0, sparkerr.Analysis.New(sparkerr.PathNotFound, "Path does not exist: %s.", l.name())
		}
		return 0, sparkerr.Analysis.New(missingTable, "%s is not a Delta table: it has no commits in %s.", l.name(), logFolder)
	}

	if text, ok := given.Get(timestampOption); ok {
		micros, valid := calendar.ParseTimestamp(text, l.zone())
		if !valid || given.Has(versionOption) {
			return 0, sparkerr.Analysis.New("DELTA_TIMESTAMP_INVALID",
				"timestampAsOf must be a timestamp, and cannot be combined with versionAsOf. It is %q.", text)
		}
		return l.versionAt(ctx, calendar.FloorDiv(micros, microsPerMilli))
	}

	options := option.NewParser(given, l.conf)
	version := int64(option.Parse(options, conf.Int, int(l.latest), versionOption))
	if version < 0 || version > l.latest {
		return 0, sparkerr.Analysis.New("DELTA_VERSION_NOT_FOUND", "%s has no version %d. Its latest is %d.", l.name(), version, l.latest)
	}
	return version, options.Err()
}

// versionAt returns the last version that was committed by a time, in milliseconds.
func (l *tableLog) versionAt(ctx context.Context, millis int64) (int64, error) {
	if l.partial {
		if err := l.listAll(ctx); err != nil {
			return 0, err
		}
	}
	for version := l.latest; ; version-- {
		entry, ok := l.commits[version]
		if !ok {
			return 0, sparkerr.Analysis.New("DELTA_TIMESTAMP_EARLIER_THAN_COMMIT_RETENTION",
				"The timestamp is before the earliest version that the log of %s still has.", l.name())
		}
		committed, err := l.inCommitTimestamp(ctx, version)
		if err != nil {
			return 0, err
		}
		if committed == 0 {
			committed = entry.Modified.UnixMilli()
		}
		if version == l.latest && committed < millis {
			return 0, sparkerr.Analysis.New("DELTA_TIMESTAMP_GREATER_THAN_COMMIT",
				"The timestamp is after the latest version of %s, which is %d.", l.name(), version)
		}
		if committed <= millis {
			return version, nil
		}
	}
}

// inCommitTimestamp returns the time that a commit states for itself, or 0.
func (l *tableLog) inCommitTimestamp(ctx context.Context, version int64) (int64, error) {
	actions, err := l.readJSON(ctx, l.commitPath(version))
	return infoOf(actions).InCommitTimestamp, err
}
