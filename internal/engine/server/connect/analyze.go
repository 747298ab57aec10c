package connect

import (
	"context"
	"encoding/binary"
	"strings"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/cache"
	pb "vonk/internal/engine/server/connect/sparkpb"
	"vonk/internal/engine/syntax/sqlparse"
)

// analyzePlan answers the questions about a plan that run no query.
func (c *client) analyzePlan(ctx context.Context, request *pb.AnalyzePlanRequest) (*pb.AnalyzePlanResponse, error) {
	response := &pb.AnalyzePlanResponse{}
	convert := c.converter(ctx)
	engine := c.session.Engine
	schemaOf := func(p *pb.Plan) *types.Type { return plan.SchemaOf(convert.planOf(p).Output()) }
	switch x := request.GetAnalyze().(type) {
	case *pb.AnalyzePlanRequest_Schema_:
		response.Result = &pb.AnalyzePlanResponse_Schema_{Schema: &pb.AnalyzePlanResponse_Schema{Schema: typeToProto(schemaOf(x.Schema.GetPlan()))}}
	case *pb.AnalyzePlanRequest_TreeString_:
		tree := schemaTree(schemaOf(x.TreeString.GetPlan()), int(x.TreeString.GetLevel()))
		response.Result = &pb.AnalyzePlanResponse_TreeString_{TreeString: &pb.AnalyzePlanResponse_TreeString{TreeString: tree}}
	case *pb.AnalyzePlanRequest_Explain_:
		mode := strings.ToLower(strings.TrimPrefix(x.Explain.GetExplainMode().String(), "EXPLAIN_MODE_"))
		query := c.session.Query(ctx, convert.planOf(x.Explain.GetPlan()))
		if mode != "codegen" {
			query.Ran = c.lastRun(x.Explain.GetPlan())
		}
		text := must(engine.Explain(ctx, query, mode))
		response.Result = &pb.AnalyzePlanResponse_Explain_{Explain: &pb.AnalyzePlanResponse_Explain{ExplainString: validText(text)}}
	case *pb.AnalyzePlanRequest_IsLocal_:
		_, local := convert.planOf(x.IsLocal.GetPlan()).(*plan.Values)
		response.Result = &pb.AnalyzePlanResponse_IsLocal_{IsLocal: &pb.AnalyzePlanResponse_IsLocal{IsLocal: local}}
	case *pb.AnalyzePlanRequest_IsStreaming_:
		convert.planOf(x.IsStreaming.GetPlan()) // It refuses a stream.
		response.Result = &pb.AnalyzePlanResponse_IsStreaming_{IsStreaming: &pb.AnalyzePlanResponse_IsStreaming{}}
	case *pb.AnalyzePlanRequest_InputFiles_:
		files := must(convert.client.session.InputFiles(convert.ctx, convert.planOf(x.InputFiles.GetPlan())))
		response.Result = &pb.AnalyzePlanResponse_InputFiles_{InputFiles: &pb.AnalyzePlanResponse_InputFiles{Files: files}}
	case *pb.AnalyzePlanRequest_SparkVersion_:
		response.Result = &pb.AnalyzePlanResponse_SparkVersion_{SparkVersion: &pb.AnalyzePlanResponse_SparkVersion{Version: sparkVersion}}
	case *pb.AnalyzePlanRequest_DdlParse:
		parsed := must(sqlparse.Schema(x.DdlParse.GetDdlString(), convert.conf))
		response.Result = &pb.AnalyzePlanResponse_DdlParse{DdlParse: &pb.AnalyzePlanResponse_DDLParse{Parsed: typeToProto(parsed)}}
	case *pb.AnalyzePlanRequest_JsonToDdl:
		ddl := schemaDDL(structType(convert.schemaText(x.JsonToDdl.GetJsonString())))
		response.Result = &pb.AnalyzePlanResponse_JsonToDdl{JsonToDdl: &pb.AnalyzePlanResponse_JsonToDDL{DdlString: ddl}}
	case *pb.AnalyzePlanRequest_SameSemantics_:
		same := plan.DigestOf(convert.planOf(x.SameSemantics.GetTargetPlan())) == plan.DigestOf(convert.planOf(x.SameSemantics.GetOtherPlan()))
		response.Result = &pb.AnalyzePlanResponse_SameSemantics_{SameSemantics: &pb.AnalyzePlanResponse_SameSemantics{Result: same}}
	case *pb.AnalyzePlanRequest_SemanticHash_:
		digest := plan.DigestOf(convert.planOf(x.SemanticHash.GetPlan()))
		response.Result = &pb.AnalyzePlanResponse_SemanticHash_{SemanticHash: &pb.AnalyzePlanResponse_SemanticHash{Result: int32(binary.BigEndian.Uint32(digest[:]))}}
	case *pb.AnalyzePlanRequest_Persist_:
		c.session.Persist(convert.bind(x.Persist.GetRelation()).Plan, storageLevel(x.Persist.GetStorageLevel()), "")
		response.Result = &pb.AnalyzePlanResponse_Persist_{Persist: &pb.AnalyzePlanResponse_Persist{}}
	case *pb.AnalyzePlanRequest_Unpersist_:
		c.session.Unpersist(convert.bind(x.Unpersist.GetRelation()).Plan)
		response.Result = &pb.AnalyzePlanResponse_Unpersist_{Unpersist: &pb.AnalyzePlanResponse_Unpersist{}}
	case *pb.AnalyzePlanRequest_GetStorageLevel_:
		level := engine.Cache.Level(convert.bind(x.GetStorageLevel.GetRelation()).Plan)
		response.Result = &pb.AnalyzePlanResponse_GetStorageLevel_{GetStorageLevel: &pb.AnalyzePlanResponse_GetStorageLevel{StorageLevel: &pb.StorageLevel{
			UseDisk: level.Disk, UseMemory: level.Memory, UseOffHeap: level.OffHeap, Deserialized: level.Deserialized, Replication: int32(max(1, level.Replication)),
		}}}
	default:
		return nil, refusal(chosen(request, "analyze"))
	}
	return response, nil
}

func (c *converter) planOf(p *pb.Plan) plan.Node { return c.bind(unpacked(p).GetRoot()).Plan }

func storageLevel(l *pb.StorageLevel) cache.Level {
	if l == nil {
		return cache.DefaultLevel
	}
	return cache.Level{Disk: l.GetUseDisk(), Memory: l.GetUseMemory(), OffHeap: l.GetUseOffHeap(), Deserialized: l.GetDeserialized(), Replication: int(l.GetReplication())}
}
