package connect

import (
	"cmp"

	pb "vonk/internal/engine/server/connect/sparkpb"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/engine/syntax/sqlparse"
)

const checkpointDir = "spark.checkpoint.dir"

func (e *execution) command(command *pb.Command) {
	reply := &pb.ExecutePlanResponse{}
	switch x := command.GetCommandType().(type) {
	case *pb.Command_SqlCommand:
		reply.ResponseType = &pb.ExecutePlanResponse_SqlCommandResult_{SqlCommandResult: &pb.ExecutePlanResponse_SqlCommandResult{
			Relation: e.sqlCommand(x.SqlCommand.GetInput())}}
	case *pb.Command_CheckpointCommand:
		reply.ResponseType = &pb.ExecutePlanResponse_CheckpointCommandResult{CheckpointCommandResult: &pb.CheckpointCommandResult{
			Relation: &pb.CachedRemoteRelation{RelationId: e.checkpoint(x.CheckpointCommand)}}}
	case *pb.Command_GetResourcesCommand:
		reply.ResponseType = &pb.ExecutePlanResponse_GetResourcesCommandResult{GetResourcesCommandResult: &pb.GetResourcesCommandResult{}}
	case *pb.Command_RemoveCachedRemoteRelationCommand:
		e.client.drop(x.RemoveCachedRemoteRelationCommand.GetRelation().GetRelationId())
	case *pb.Command_RegisterFunction:
		e.client.session.RegisterFunction(e.function(x.RegisterFunction))
	case *pb.Command_RegisterTableFunction:
		e.client.session.RegisterFunction(e.tableFunction(x.RegisterTableFunction))
	case *pb.Command_CreateDataframeView:
		e.execute(e.createView(x.CreateDataframeView))
	case *pb.Command_WriteOperation:
		e.execute(e.write(x.WriteOperation))
	case *pb.Command_WriteOperationV2:
		e.execute(e.writeTo(x.WriteOperationV2))
	default:
		// The client asks at every exit that the cache of models be emptied, and there are none.
		if command.GetMlCommand().GetCleanCache() == nil {
			panic(refusal(chosen(command, "command_type")))
		}
	}
	if reply.ResponseType != nil {
		check(e.send(reply))
	}
}

func (e *execution) checkpoint(command *pb.CheckpointCommand) string {
	var dir string
	if !command.GetLocal() {
		configured, _ := e.conf.Get(checkpointDir)
		dir = cmp.Or(e.job.Properties[checkpointDir], configured)
		if dir == "" {
			panic(sparkerr.Spark.New("_LEGACY_ERROR_TEMP_3016", "A checkpoint needs a folder: call sparkContext.setCheckpointDir, or set %s.", checkpointDir))
		}
	}
	e.client.madeCheckpoint.Store(true)
	bound := e.bind(command.GetRelation())
	node := must(e.client.session.Engine.Checkpoint(e.ctx, e.client.session.Query(e.ctx, bound.Plan), dir, command.GetEager()))
	return e.client.keep(&ast.Resolved{Plan: node})
}

func (c *converter) createView(view *pb.CreateDataFrameViewCommand) ast.Statement {
	name, err := sqlparse.Name(view.GetName())
	if err != nil {
		panic(sparkerr.Analysis.New("_LEGACY_ERROR_TEMP_1321", "%q is no name for a view. Use letters, digits and _, or put backticks around it.", view.GetName()))
	}
	create := &ast.CreateView{Name: name, Scope: ast.TempView, Query: c.relation(view.GetInput())}
	if view.GetIsGlobal() {
		create.Scope = ast.GlobalTempView
	}
	if view.GetReplace() {
		create.Mode = ast.Overwrite
	}
	return create
}
