package connect

import (
	"context"
	"encoding/json"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"vonk/internal/engine/ast"
	pb "vonk/internal/engine/connect/sparkpb"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/pyudf"
	"vonk/internal/engine/session"
)

// Script makes a server that of one script, whose shim (python/vonk/shim) makes it behave as classic Spark.
type Script struct {
	// Start starts the application with the options of the script's first session.
	Start func(options map[string]string) (*session.Host, error)
	// UI returns the address of the started application's pages, or "".
	UI func() string
	// Progress, if set, is told of each action. It returns what takes the action's count of tasks, and its end.
	Progress func(callSite string) (update func(done, total int), stop func())
}

// scriptService has the calls that Spark Connect lacks. Each answers with JSON.
func (s *Server) scriptService() *grpc.ServiceDesc {
	return &grpc.ServiceDesc{ServiceName: "vonk.Script", Methods: []grpc.MethodDesc{
		sessionless("Start", s.start),
		unary(s, "Bind", (*client).bindPlan),
		unary(s, "CountPartitions", (*client).countPartitions),
	}}
}

func jsonReply(value any) (*wrapperspb.BytesValue, error) {
	text, err := json.Marshal(value)
	return wrapperspb.Bytes(text), err
}

func (s *Server) start(_ context.Context, request *wrapperspb.BytesValue) (*wrapperspb.BytesValue, error) {
	var start struct {
		pyudf.Environment
		Conf map[string]string `json:"conf"`
	}
	if err := json.Unmarshal(request.GetValue(), &start); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// A process that the script started shares the application.
	if s.options.Host == nil {
		host, err := s.options.Script.Start(start.Conf)
		if err != nil {
			return nil, err
		}
		s.options.Host, s.python = host, pyudf.NewRuntime(start.Environment, s.options.Dir)
	}
	host := s.options.Host
	return jsonReply(map[string]any{
		"conf": host.Settings.Values(), "cores": host.Engine.Cores, "ui": s.options.Script.UI(),
		"runningLog": host.LogPath(), "log": strings.TrimSuffix(host.LogPath(), ".inprogress"),
	})
}

func (s *Server) watchProgress(callSite string) (update func(done, total int), stop func()) {
	if script := s.options.Script; script != nil && script.Progress != nil {
		return script.Progress(callSite)
	}
	return nil, func() {}
}

// bindPlan analyzes a DataFrame and answers with its handle, or with null for a call of the catalog.
func (c *client) bindPlan(ctx context.Context, request *pb.AnalyzePlanRequest) (*wrapperspb.BytesValue, error) {
	var options struct {
		Release []string `json:"release"` // handles that the script no longer has
		Slices  int      `json:"slices"`  // the partitions of parallelize
	}
	for _, extension := range request.GetUserContext().GetExtensions() {
		if extension.GetTypeUrl() == "vonk/options" {
			check(json.Unmarshal(extension.GetValue(), &options))
		}
	}
	c.drop(options.Release...)
	root := request.GetSchema().GetPlan().GetRoot()
	if root.GetCatalog() != nil {
		return jsonReply(nil)
	}
	bound := c.converter(ctx).bind(root)
	if options.Slices > 0 {
		bound = &ast.Resolved{Plan: plan.Transform(bound.Plan, func(n plan.Node) plan.Node {
			if rows, ok := n.(*plan.Values); ok {
				rows = new(*rows)
				rows.Partitions = options.Slices
				return rows
			}
			return n
		})}
	}
	return jsonReply(c.keep(bound))
}

func (c *client) countPartitions(ctx context.Context, request *pb.AnalyzePlanRequest) (*wrapperspb.BytesValue, error) {
	count, err := c.session.Engine.NumPartitions(ctx, c.session.Query(ctx, c.converter(ctx).planOf(request.GetSchema().GetPlan())))
	if err != nil {
		return nil, err
	}
	return jsonReply(count)
}
