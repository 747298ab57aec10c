package delta

import (
	"slices"
	"strings"

	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/types"
)

// readable are the table features that change what a reader must do, and that we obey.
var readable = []string{
	"columnMapping", "deletionVectors", "timestampNtz", "typeWidening", "typeWidening-preview", "v2Checkpoint", "vacuumProtocolCheck",
	"variantType", "variantType-preview", "variantShredding", "variantShredding-preview",
}

// writable are those that ask nothing more of a writer who adds and removes whole files, or that
// we enforce, or that checkWritable refuses once a column uses them.
var writable = append([]string{
	"appendOnly", "invariants", "checkConstraints", "changeDataFeed", "generatedColumns", "identityColumns",
	"domainMetadata", "inCommitTimestamp", "clustering", "allowColumnDefaults",
}, readable...)

// impliedFeatures has what each writer version before 7, from 2 on, adds to the one before.
var impliedFeatures = [][]string{{"appendOnly", "invariants"}, {"checkConstraints"}, {"changeDataFeed", "generatedColumns"}, {"columnMapping"}, {"identityColumns"}}

func (s *snapshot) checkReadable() error {
	if s.protocol.Reader > 3 {
		return sparkerr.Unsupported("version %d of Delta's reader protocol, which %s needs", s.protocol.Reader, s.name())
	}
	if provider := s.metadata.Format.Provider; provider != "" && !strings.EqualFold(provider, "parquet") {
		return sparkerr.Unsupported("Delta tables of %s files, such as %s", provider, s.name())
	}
	return s.checkFeatures(s.protocol.ReaderFeatures, readable, "DELTA_UNSUPPORTED_FEATURES_FOR_READ", "read")
}

func (s *snapshot) checkFeatures(listed, known []string, condition, verb string) error {
	lacking := slices.DeleteFunc(slices.Clone(listed), func(feature string) bool { return slices.Contains(known, feature) })
	if len(lacking) > 0 {
		return sparkerr.NotSupported.New(condition, "vonk cannot %s the Delta table %s, because it does not support: %s.", verb, s.name(), strings.Join(lacking, ", "))
	}
	return nil
}

func (s *snapshot) checkWritable() error {
	if s.protocol.Writer > 7 {
		return sparkerr.Unsupported("version %d of Delta's writer protocol, which %s needs", s.protocol.Writer, s.name())
	}
	needed := slices.Clone(s.protocol.WriterFeatures)
	mapFields(s.schema, func(f types.Field) types.Field {
		for key := range notesOf(f) {
			if feature, ok := columnFeatures[key]; ok {
				needed = append(needed, feature+" (`"+f.Name+"`)")
			}
		}
		return f
	})
	return s.checkFeatures(needed, writable, "DELTA_UNSUPPORTED_FEATURES_FOR_WRITE", "write to")
}

// columnFeatures names the feature that a note on a column puts to use.
var columnFeatures = map[string]string{
	"delta.invariants": "invariants", "delta.generationExpression": "generatedColumns", "delta.identity.start": "identityColumns",
}

// protocolFor returns old, which may be nil, with the features that a schema, and a change data feed, need.
func protocolFor(old *protocol, schema *types.Type, changeFeed bool) *protocol {
	p := old
	if p == nil {
		p = &protocol{Reader: 1, Writer: 2}
	}
	if raised := *p; changeFeed && p.Writer < 4 {
		raised.Writer, p = 4, &raised
	} else if changeFeed && p.Writer == 7 && !slices.Contains(p.WriterFeatures, "changeDataFeed") {
		raised.WriterFeatures, p = append(slices.Clip(p.WriterFeatures), "changeDataFeed"), &raised
	}
	for _, need := range []struct {
		kind    types.Kind
		feature string
	}{{types.KindTimestampNTZ, "timestampNtz"}, {types.KindVariant, "variantType"}} {
		if !schema.Contains(need.kind) || slices.Contains(p.ReaderFeatures, need.feature) || slices.Contains(p.ReaderFeatures, need.feature+"-preview") {
			continue
		}
		reader, writer := slices.Clip(p.ReaderFeatures), slices.Clip(p.WriterFeatures)
		if p.Writer < 7 {
			writer = slices.Concat(impliedFeatures[:max(p.Writer-1, 0)]...)
		}
		if p.Reader == 2 {
			reader = []string{"columnMapping"}
		}
		p = &protocol{Reader: 3, Writer: 7, ReaderFeatures: append(reader, need.feature), WriterFeatures: append(writer, need.feature)}
	}
	return p
}
