package connect

import (
	"vonk/internal/engine/ast"
	pb "vonk/internal/engine/connect/sparkpb"
)

func (c *converter) catalog(call *pb.Catalog) ast.Relation {
	panic(refusal("catalog." + chosen(call, "cat_type")))
}
