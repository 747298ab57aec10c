package delta

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/sparkerr"
)

// The table properties that vonk obeys.
const (
	appendOnly           = "delta.appendOnly"
	changeFeed           = "delta.enableChangeDataFeed"
	changeFeedLegacy     = "delta.enableChangeDataCapture"
	checkpointInterval   = "delta.checkpointInterval"
	deletionVectors      = "delta.enableDeletionVectors"
	inCommitTimestamps   = "delta.enableInCommitTimestamps"
	indexedColumnCount   = "delta.dataSkippingNumIndexedCols"
	indexedColumnNames   = "delta.dataSkippingStatsColumns"
	isolationLevel       = "delta.isolationLevel"
	minReaderVersion     = "delta.minReaderVersion"
	minWriterVersion     = "delta.minWriterVersion"
	statsAsJSON          = "delta.checkpoint.writeStatsAsJson"
	statsAsStruct        = "delta.checkpoint.writeStatsAsStruct"
	stringPrefixLength   = "delta.dataSkippingStringPrefixLength"
	tombstoneRetention   = "delta.deletedFileRetentionDuration"
	transactionRetention = "delta.setTransactionRetentionDuration"

	propertyPrefix   = "delta."
	constraintPrefix = "delta.constraints."
	featurePrefix    = "delta.feature."
	// defaultsPrefix, in place of propertyPrefix, makes a setting that gives new tables the property.
	defaultsPrefix = "spark.databricks.delta.properties.defaults."
)

var anyProperty = conf.Declare("spark.databricks.delta.allowArbitraryProperties.enabled", "false", conf.Bool,
	"Lets a Delta table have a property that begins with `delta.` and that Delta does not define.")

// Class says what vonk does about a table property.
type Class string

// The classes of properties.
const (
	Obeyed   Class = "obeyed"
	Harmless Class = "harmless" // it is stored for other engines, and cannot change the rows of a read or a write
	Refused  Class = "refused"  // a new table cannot have it, except at its default
)

// Property is a table property that Delta defines.
type Property struct {
	Name  string
	Class Class

	check        func(text string) error // of one that is not refused
	defaultValue string                  // of one that is refused
	// bindsWriters says that a table which has it needs something from every writer that vonk does not do.
	bindsWriters bool
}

// Properties returns all that Delta defines, except delta.constraints.* and delta.feature.*.
func Properties() []Property { return slices.Clone(properties) }

var properties = []Property{
	{Name: appendOnly, Class: Obeyed, check: parses(conf.Bool)},
	{Name: changeFeed, Class: Obeyed, check: parses(conf.Bool)},
	{Name: changeFeedLegacy, Class: Obeyed, check: parses(conf.Bool)},
	{Name: checkpointInterval, Class: Obeyed, check: parses(parsePositive)},
	{Name: deletionVectors, Class: Obeyed, check: parses(conf.Bool)},
	{Name: indexedColumnCount, Class: Obeyed, check: parses(conf.Between(-1, math.MaxInt32))},
	{Name: indexedColumnNames, Class: Obeyed, check: parses(parseColumnList)},
	{Name: isolationLevel, Class: Obeyed, check: parses(conf.OneOf("SERIALIZABLE"))},
	{Name: minReaderVersion, Class: Obeyed, check: parses(conf.Between(1, featuresReader))},
	{Name: minWriterVersion, Class: Obeyed, check: parses(conf.Between(1, featuresWriter))},
	{Name: statsAsJSON, Class: Obeyed, check: parses(conf.Bool)},
	{Name: statsAsStruct, Class: Obeyed, check: parses(conf.Bool)},
	{Name: stringPrefixLength, Class: Obeyed, check: parses(parseCount)},
	{Name: tombstoneRetention, Class: Obeyed, check: parses(parseDuration)},
	{Name: transactionRetention, Class: Obeyed, check: parses(parseDuration)},

	{Name: "delta.autoOptimize", Class: Harmless, check: parses(conf.Bool)},
	{Name: "delta.autoOptimize.autoCompact", Class: Harmless, check: parses(conf.Text)},
	{Name: "delta.autoOptimize.optimizeWrite", Class: Harmless, check: parses(conf.Bool)},
	{Name: "delta.castIcebergTimeType", Class: Harmless, check: parses(conf.Bool)},
	{Name: "delta.checkpointRetentionDuration", Class: Harmless, check: parses(parseDuration)},
	{Name: "delta.dropFeatureTruncateHistory.retentionDuration", Class: Harmless, check: parses(parseDuration)},
	{Name: "delta.enableExpiredLogCleanup", Class: Harmless, check: parses(conf.Bool)},
	{Name: "delta.enableFullRetentionRollback", Class: Harmless, check: parses(conf.Bool)},
	{Name: "delta.ignoreIcebergBucketPartition", Class: Harmless, check: parses(conf.Bool)},
	{Name: "delta.logRetentionDuration", Class: Harmless, check: parses(parseDuration)},
	{Name: "delta.parquet.format.version", Class: Harmless, check: parses(conf.Text)},
	{Name: "delta.randomizeFilePrefixes", Class: Harmless, check: parses(conf.Bool)},
	{Name: "delta.randomPrefixLength", Class: Harmless, check: parses(parsePositive)},
	{Name: "delta.sampleRetentionDuration", Class: Harmless, check: parses(parseDuration)},
	// These two are Databricks's, and guide its OPTIMIZE.
	{Name: "delta.targetFileSize", Class: Harmless, check: parses(conf.Text)},
	{Name: "delta.tuneFileSizesForRewrites", Class: Harmless, check: parses(conf.Bool)},

	{Name: "delta.checkpointPolicy", Class: Refused, defaultValue: "classic"},
	{Name: "delta.columnMapping.maxColumnId", Class: Refused},
	{Name: "delta.columnMapping.mode", Class: Refused, defaultValue: "none"},
	{Name: "delta.coordinatedCommits.commitCoordinatorConf-preview", Class: Refused},
	{Name: "delta.coordinatedCommits.tableConf-preview", Class: Refused},
	{Name: inCommitTimestamps, Class: Refused, defaultValue: "false"},
	{Name: "delta.enableTypeWidening", Class: Refused, defaultValue: "false"},
	{Name: "delta.enableVariantShredding", Class: Refused, defaultValue: "false"},
	{Name: "delta.ignoreProtocolDefaults", Class: Refused, defaultValue: "false"},
	{Name: "delta.inCommitTimestampEnablementTimestamp", Class: Refused},
	{Name: "delta.inCommitTimestampEnablementVersion", Class: Refused},
	{Name: "delta.requireCheckpointProtectionBeforeVersion", Class: Refused, defaultValue: "0"},
	{Name: "delta.rowTrackingSuspended", Class: Refused, defaultValue: "false"},
	{Name: "delta.universalFormat.iceberg.atomicConversion.supported", Class: Refused, defaultValue: "false"},

	{Name: "delta.compatibility.symlinkFormatManifest.enabled", Class: Refused, defaultValue: "false", bindsWriters: true},
	{Name: "delta.coordinatedCommits.commitCoordinator-preview", Class: Refused, bindsWriters: true},
	{Name: "delta.enableIcebergCompatV1", Class: Refused, defaultValue: "false", bindsWriters: true},
	{Name: "delta.enableIcebergCompatV2", Class: Refused, defaultValue: "false", bindsWriters: true},
	{Name: "delta.enableIcebergCompatV3", Class: Refused, defaultValue: "false", bindsWriters: true},
	{Name: "delta.enableMaterializePartitionColumnsFeature", Class: Refused, defaultValue: "false", bindsWriters: true},
	{Name: "delta.enableRowTracking", Class: Refused, defaultValue: "false", bindsWriters: true},
	{Name: "delta.redirectReaderWriter-preview", Class: Refused, bindsWriters: true},
	{Name: "delta.redirectWriterOnly-preview", Class: Refused, bindsWriters: true},
	{Name: "delta.universalFormat.enabledFormats", Class: Refused, bindsWriters: true},
	{Name: "delta.writePartitionColumnsToParquet", Class: Refused, defaultValue: "false", bindsWriters: true},
}

var (
	parseCount    = conf.Between(0, math.MaxInt32)
	parsePositive = conf.Between(1, math.MaxInt32)
)

func parses[T any](parse func(string) (T, error)) func(string) error {
	return func(text string) error {
		_, err := parse(text)
		return err
	}
}

func (p Property) isDefault(value string) bool {
	return value == "" || strings.EqualFold(value, p.defaultValue)
}

func cutPrefixFold(text, prefix string) (rest string, found bool) {
	if len(text) < len(prefix) || !strings.EqualFold(text[:len(prefix)], prefix) {
		return text, false
	}
	return text[len(prefix):], true
}

// checkProperty returns the name under which a new table stores a property, if it can have it.
func checkProperty(name, value string, c conf.Conf) (string, error) {
	_, hasDeltaPrefix := cutPrefixFold(name, propertyPrefix)
	_, isConstraint := cutPrefixFold(name, constraintPrefix)
	if !hasDeltaPrefix || isConstraint {
		return name, nil
	}
	if feature, ok := cutPrefixFold(name, featurePrefix); ok {
		return checkFeatureProperty(feature, value)
	}
	p, known := propertyNamed(name)
	switch {
	case !known && anyProperty.In(c):
		return name, nil
	case !known:
		return "", sparkerr.Analysis.New("DELTA_UNKNOWN_CONFIGURATION",
			"Delta has no table property %s. To store it anyway, set %s.", name, anyProperty.Key)
	case p.Class == Refused && !p.isDefault(value):
		return "", sparkerr.Unsupported("setting the table property %s to %q; create the table with another engine", p.Name, value)
	case p.Class == Refused:
		return p.Name, nil
	}
	if err := p.check(value); err != nil {
		return "", sparkerr.IllegalArgument.New("", "The table property %s cannot be %q: %w.", p.Name, value, err)
	}
	return p.Name, nil
}

func propertyNamed(name string) (Property, bool) {
	at := slices.IndexFunc(properties, func(p Property) bool { return strings.EqualFold(p.Name, name) })
	if at < 0 {
		return Property{}, false
	}
	return properties[at], true
}

// newProperties returns the properties of a table that the write defines. From the weakest to the strongest, they come from
// the session's defaults, the table that LIKE names, the writer's options and the statement.
func (s *sink) newProperties() (map[string]string, error) {
	defaults, options := map[string]string{}, map[string]string{}
	for key, value := range s.spec.Conf.Values() {
		name, isDefault := strings.CutPrefix(key, defaultsPrefix)
		_, known := propertyNamed(propertyPrefix + name)
		if isDefault && (known || strings.HasPrefix(propertyPrefix+name, featurePrefix)) {
			defaults[propertyPrefix+name] = value
		}
	}
	for key, value := range s.spec.Options {
		if _, ok := cutPrefixFold(key, propertyPrefix); ok {
			options[key] = value
		}
	}
	if s.model != nil {
		maps.Copy(defaults, s.model.metadata.Configuration)
	}
	all := map[string]string{}
	for _, layer := range []map[string]string{defaults, options, s.definition.Properties} {
		for _, key := range slices.Sorted(maps.Keys(layer)) {
			name, err := checkProperty(key, layer[key], s.spec.Conf)
			if err != nil {
				return nil, err
			}
			all[name] = layer[key]
		}
	}
	return all, nil
}

// unmetProperties returns the table's properties that need something from writers that vonk does not do.
func (s *snapshot) unmetProperties() (names []string) {
	for _, p := range properties {
		if p.bindsWriters && !p.isDefault(s.property(p.Name)) {
			names = append(names, p.Name)
		}
	}
	return names
}

// propertyOr parses a property of the table. Another engine may have stored anything, so a bad value counts as none.
func propertyOr[T any](s *snapshot, name string, parse func(string) (T, error), fallback T) T {
	value, err := parse(s.property(name))
	if err != nil {
		return fallback
	}
	return value
}

func (s *snapshot) enabled(name string) bool { return propertyOr(s, name, conf.Bool, false) }

const (
	day = 24 * time.Hour
	// forever is a century, which leaves room in a time.Duration.
	forever = 36500 * day
)

func parseDuration(text string) (time.Duration, error) {
	interval, err := calendar.ParseCalendarInterval(text)
	if err != nil || interval.Months != 0 {
		return 0, errors.New("it must be an interval without months or years, such as '2 weeks'")
	}
	days := float64(interval.Days) + float64(interval.Micros)/float64(day.Microseconds())
	if days < 0 {
		return 0, errors.New("it must not be negative")
	}
	return time.Duration(min(days*float64(day), float64(forever))), nil
}

// shownProperties returns the table's properties with those that stand for its protocol, as SHOW TBLPROPERTIES lists them.
func (s *snapshot) shownProperties() map[string]string {
	shown := maps.Collect(maps.All(s.metadata.Configuration))
	shown[minReaderVersion] = strconv.Itoa(int(s.protocol.Reader))
	shown[minWriterVersion] = strconv.Itoa(int(s.protocol.Writer))
	for _, feature := range s.protocol.WriterFeatures {
		shown[featurePrefix+feature] = "supported"
	}
	return shown
}
