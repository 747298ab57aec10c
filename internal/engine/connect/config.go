package connect

import (
	"context"
	_ "embed"
	"maps"
	"regexp"
	"slices"
	"strings"

	"vonk/internal/engine/conf"
	pb "vonk/internal/engine/connect/sparkpb"
	"vonk/internal/engine/session"
	"vonk/internal/engine/sparkerr"
)

// clientDefaults are Spark's defaults of the settings that the client obeys, and asks the server for.
var clientDefaults = map[string]string{
	"spark.connect.session.planCompression.threshold":                 "10485760",
	"spark.connect.session.planCompression.defaultAlgorithm":          "ZSTD",
	"spark.python.sql.dataFrameDebugging.enabled":                     "true",
	"spark.sql.connect.serverStacktrace.enabled":                      "false",
	"spark.sql.execution.arrow.pyspark.enabled":                       "false",
	"spark.sql.execution.arrow.pyspark.fallback.enabled":              "true",
	"spark.sql.execution.arrow.pyspark.selfDestruct.enabled":          "false",
	"spark.sql.execution.arrow.useLargeVarTypes":                      "false",
	"spark.sql.execution.pandas.inferPandasDictAsMap":                 "false",
	"spark.sql.execution.pandas.structHandlingMode":                   "legacy",
	"spark.sql.execution.pyspark.binaryAsBytes":                       "true",
	"spark.sql.execution.pythonUDF.arrow.enabled":                     "false",
	"spark.sql.execution.pythonUDTF.arrow.enabled":                    "false",
	"spark.sql.pyspark.inferNestedDictAsStruct.enabled":               "false",
	"spark.sql.pyspark.jvmStacktrace.enabled":                         "false",
	"spark.sql.pyspark.legacy.inferArrayTypeFromFirstElement.enabled": "false",
	"spark.sql.pyspark.legacy.inferMapTypeFromFirstPair.enabled":      "false",
	"spark.sql.pyspark.plotting.max_rows":                             "1000",
	"spark.sql.repl.eagerEval.enabled":                                "false",
	"spark.sql.repl.eagerEval.maxNumRows":                             "20",
	"spark.sql.repl.eagerEval.truncate":                               "20",
	"spark.sql.session.localRelationBatchOfChunksSizeBytes":           "1073741824",
	"spark.sql.session.localRelationCacheThreshold":                   "1048576",
	"spark.sql.session.localRelationChunkSizeBytes":                   "16777216",
	"spark.sql.session.localRelationChunkSizeRows":                    "10000",
	"spark.sql.session.localRelationSizeLimit":                        "3221225472",
}

// sparkDefaults has Spark 4.1.2's default for each of its SQL settings, so that a script can print or restore any.
//
//go:embed spark_defaults.txt
var sparkDefaults string

func sparkDefault(key string) (string, bool) {
	for line := range strings.Lines(sparkDefaults) {
		if name, value, _ := strings.Cut(strings.TrimSpace(line), " "); name == key {
			return value, true
		}
	}
	return "", false
}

// Spark's own settings, and those of them that are true here without our doing anything.
var (
	sparksOwn = regexp.MustCompile(`^spark\.(sql|driver|executor|memory|shuffle|dynamicAllocation|serializer|kryo\w*|yarn|kubernetes|network|rpc|cores|speculation|` +
		`task|locality|scheduler|storage|broadcast|rdd|io|reducer|databricks|kerberos|proxy)\b`)
	alreadyTrue = regexp.MustCompile(`^spark\.(driver\.(host|bindAddress)|sql\.(extensions|catalog\.spark_catalog))$`)
)

// HasNoEffect reports whether Spark obeys a setting that neither the engine nor its client does.
func HasNoEffect(key string) bool {
	_, declared := conf.Lookup(key)
	return !declared && clientDefaults[key] == "" && sparksOwn.MatchString(key) && !alreadyTrue.MatchString(key)
}

// setting returns the value of a key or its default, or nil if it has neither.
func setting(c conf.Conf, key string) *string {
	value, known := c.Get(key)
	if !known {
		value, known = clientDefaults[key]
	}
	if !known {
		if value, known = sparkDefault(key); !known {
			return nil
		}
	}
	return &value
}

func (c *client) config(_ context.Context, request *pb.ConfigRequest) (*pb.ConfigResponse, error) {
	response, current := &pb.ConfigResponse{}, c.session.Conf()
	answer := func(key string, value *string) {
		response.Pairs = append(response.Pairs, &pb.KeyValue{Key: key, Value: value})
	}
	switch x := request.GetOperation().GetOpType().(type) {
	case *pb.ConfigRequest_Operation_Set:
		for _, pair := range x.Set.GetPairs() {
			if !x.Set.GetSilent() {
				check(c.session.Set(pair.GetKey(), pair.GetValue()))
			} else if err := c.session.Configure(pair.GetKey(), pair.GetValue()); err != nil {
				response.Warnings = append(response.Warnings, validText(err.Error()))
			}
			if _, known := current.Get(pair.GetKey()); !known && HasNoEffect(pair.GetKey()) {
				response.Warnings = append(response.Warnings, pair.GetKey()+" has no effect on vonk's engine.")
			}
		}
	case *pb.ConfigRequest_Operation_Unset:
		for _, key := range x.Unset.GetKeys() {
			check(c.session.Unset(key))
		}
	case *pb.ConfigRequest_Operation_Get:
		for _, key := range x.Get.GetKeys() {
			value := setting(current, key)
			if value == nil {
				return nil, sparkerr.NoSuchElement.New("SQL_CONF_NOT_FOUND", "The setting %q is not set, and has no default.", key)
			}
			answer(key, value)
		}
	case *pb.ConfigRequest_Operation_GetOption:
		for _, key := range x.GetOption.GetKeys() {
			answer(key, setting(current, key))
		}
	case *pb.ConfigRequest_Operation_GetWithDefault:
		set := current.Values()
		for _, pair := range x.GetWithDefault.GetPairs() {
			if value, isSet := set[pair.GetKey()]; isSet {
				answer(pair.GetKey(), &value)
			} else {
				answer(pair.GetKey(), pair.Value)
			}
		}
	case *pb.ConfigRequest_Operation_GetAll:
		set := current.Values()
		for _, key := range slices.Sorted(maps.Keys(set)) {
			if rest, matches := strings.CutPrefix(key, x.GetAll.GetPrefix()); matches {
				answer(rest, new(set[key]))
			}
		}
	case *pb.ConfigRequest_Operation_IsModifiable:
		for _, key := range x.IsModifiable.GetKeys() {
			modifiable := "false"
			if session.IsModifiable(key) || clientDefaults[key] != "" {
				modifiable = "true"
			}
			answer(key, &modifiable)
		}
	default:
		return nil, refusal(chosen(request.GetOperation(), "op_type"))
	}
	return response, nil
}
