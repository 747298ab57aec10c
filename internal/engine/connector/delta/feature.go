package delta

import (
	"slices"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/sparkerr"
)

// From these versions on, a protocol lists its features by name.
const featuresReader, featuresWriter = 3, 7

const (
	// mappingReader is the reader version that implies column mapping.
	mappingReader = 2
	// defaultWriter is the writer version of a new table that asks for none.
	defaultWriter = 2
)

// readable are the table features that change what a reader must do, and that we obey.
var readable = []string{
	"columnMapping", "deletionVectors", "timestampNtz", "typeWidening", "typeWidening-preview", "v2Checkpoint", "vacuumProtocolCheck",
	"variantType", "variantType-preview", "variantShredding", "variantShredding-preview",
}

// writable are those that need nothing more from a writer that adds and removes whole files, or that
// we enforce, or that checkWritable refuses once a column uses them.
var writable = append([]string{
	"appendOnly", "invariants", "checkConstraints", "changeDataFeed", "generatedColumns", "identityColumns",
	"domainMetadata", "inCommitTimestamp", "clustering", "allowColumnDefaults",
}, readable...)

// impliedFeatures has what each writer version before 7, from 2 on, adds to the one before.
var impliedFeatures = [][]string{
	{"appendOnly", "invariants"},
	{"checkConstraints"},
	{"changeDataFeed", "generatedColumns"},
	{"columnMapping"},
	{"identityColumns"},
}

func (s *snapshot) checkReadable() error {
	if s.protocol.Reader > featuresReader {
		return sparkerr.Unsupported("version %d of Delta's reader protocol, which %s needs", s.protocol.Reader, s.name())
	}
	if provider := s.metadata.Format.Provider; provider != "" && !strings.EqualFold(provider, "parquet") {
		return sparkerr.Unsupported("Delta tables of %s files, such as %s", provider, s.name())
	}
	return s.checkFeatures(s.protocol.ReaderFeatures, readable, "DELTA_UNSUPPORTED_FEATURES_FOR_READ", "read")
}

func (s *snapshot) checkFeatures(listed, known []string, condition, verb string) error {
	unknown := slices.DeleteFunc(slices.Clone(listed), func(feature string) bool { return slices.Contains(known, feature) })
	if len(unknown) > 0 {
		return sparkerr.NotSupported.New(condition,
			"vonk cannot %s the Delta table %s, because it does not support: %s.", verb, s.name(), strings.Join(unknown, ", "))
	}
	return nil
}

func (s *snapshot) checkWritable() error {
	if s.protocol.Writer > featuresWriter {
		return sparkerr.Unsupported("version %d of Delta's writer protocol, which %s needs", s.protocol.Writer, s.name())
	}
	needed := slices.Concat(s.protocol.WriterFeatures, s.unmetProperties())
	mapFields(s.schema, func(f types.Field) types.Field {
		for key := range metadataOf(f) {
			if feature, ok := columnFeatures[key]; ok {
				needed = append(needed, feature+" (`"+f.Name+"`)")
			}
		}
		return f
	})
	return s.checkFeatures(needed, writable, "DELTA_UNSUPPORTED_FEATURES_FOR_WRITE", "write to")
}

// columnFeatures names the feature that a key in a column's metadata uses.
var columnFeatures = map[string]string{
	"delta.invariants": "invariants", "delta.generationExpression": "generatedColumns", "delta.identity.start": "identityColumns",
}

// declarable are the features that a new table may ask for by name, since listing them is all that they need.
var declarable = []string{
	"appendOnly", "invariants", "checkConstraints", "changeDataFeed", "deletionVectors", "timestampNtz", "variantType",
	"allowColumnDefaults", "domainMetadata", "vacuumProtocolCheck",
}

// checkFeatureProperty is checkProperty for one that names a feature.
func checkFeatureProperty(feature, status string) (string, error) {
	at := slices.IndexFunc(declarable, func(name string) bool { return strings.EqualFold(name, feature) })
	if at < 0 {
		return "", sparkerr.Unsupported("setting the table property %s%s; create the table with another engine", featurePrefix, feature)
	}
	if _, err := conf.OneOf("SUPPORTED", "ENABLED")(status); err != nil {
		return "", sparkerr.Analysis.New("DELTA_UNSUPPORTED_FEATURE_STATUS", `%s%s can only be "supported".`, featurePrefix, feature)
	}
	return featurePrefix + declarable[at], nil
}

// isProtocolProperty reports whether a property of a new table goes into its protocol, and not into its metadata.
func isProtocolProperty(name string) bool {
	return name == minReaderVersion || name == minWriterVersion || strings.HasPrefix(name, featurePrefix)
}

// featuresUpTo returns the features that a writer version implies.
func featuresUpTo(writer int) []string {
	if writer < 1 || writer >= featuresWriter {
		return nil
	}
	return slices.Concat(impliedFeatures[:writer-1]...)
}

func (p *protocol) features() []string {
	implied := featuresUpTo(int(p.Writer))
	if p.Reader < mappingReader {
		implied = slices.DeleteFunc(implied, func(feature string) bool { return feature == "columnMapping" })
	}
	return slices.Concat(implied, p.WriterFeatures, p.ReaderFeatures)
}

// featuresOfTypes returns the features that a table's columns need.
func featuresOfTypes(schema *types.Type) (features []string) {
	if schema.Contains(types.KindTimestampNTZ) {
		features = append(features, "timestampNtz")
	}
	if schema.Contains(types.KindVariant) {
		features = append(features, "variantType")
	}
	return features
}

// featuresOfDefinition returns the features that a new table's properties and NOT NULL columns need.
func featuresOfDefinition(schema *types.Type, properties map[string]string) []string {
	writer, err := conf.Int(properties[minWriterVersion])
	if err != nil {
		writer = defaultWriter
	}
	features := featuresUpTo(writer)
	if forbidsNulls(schema) {
		features = append(features, "invariants")
	}
	for name, value := range properties {
		if feature, ok := strings.CutPrefix(name, featurePrefix); ok {
			features = append(features, feature)
		} else if _, ok := cutPrefixFold(name, constraintPrefix); ok {
			features = append(features, "checkConstraints")
		} else if feature, ok := propertyFeatures[name]; ok && strings.EqualFold(value, "true") {
			features = append(features, feature)
		}
	}
	return features
}

// propertyFeatures names the feature that a property turns on.
var propertyFeatures = map[string]string{
	appendOnly: "appendOnly", changeFeed: "changeDataFeed", changeFeedLegacy: "changeDataFeed", deletionVectors: "deletionVectors",
}

// protocolWith returns old if it has the needed features, and otherwise the lowest protocol that has both its features
// and those. For a new table, old is nil.
func protocolWith(old *protocol, needed []string) *protocol {
	var present []string
	if old != nil {
		present = old.features()
	}
	missing := slices.DeleteFunc(slices.Clone(needed), func(feature string) bool {
		return slices.Contains(present, feature) || slices.Contains(present, feature+"-preview")
	})
	if old != nil && len(missing) == 0 {
		return old
	}

	previous := orZero(old)
	features := slices.Compact(slices.Sorted(slices.Values(slices.Concat(present, missing))))
	forReaders := slices.DeleteFunc(slices.Clone(features), func(feature string) bool { return !slices.Contains(readable, feature) })
	p := &protocol{Reader: 1, Writer: featuresWriter, WriterFeatures: features}
	if slices.Equal(forReaders, []string{"columnMapping"}) && previous.Reader < featuresReader {
		p.Reader = mappingReader
	} else if len(forReaders) > 0 || previous.Reader == featuresReader {
		p.Reader = featuresReader
		p.ReaderFeatures = forReaders
	}

	// A version that implies exactly these features lets older writers use the table.
	for writer := max(previous.Writer, 1); writer < featuresWriter; writer++ {
		if slices.Equal(features, slices.Sorted(slices.Values(featuresUpTo(int(writer))))) {
			return &protocol{Reader: p.Reader, Writer: writer}
		}
	}
	return p
}
