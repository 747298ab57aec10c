package connect

import (
	"context"
	"fmt"
	"strings"

	pb "vonk/internal/engine/connect/sparkpb"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/warning"
)

// Spark Connect has no message for a warning about a query. The stock client shows its user only three texts of the
// server's: the table of show(), an error, and the warnings of conf.set and conf.unset. So a session's warnings wait
// for the first of those. A script needs none of this, since the application's warnings are printed for it alone.

// maxWaitingWarnings bounds what is kept for a client that makes none of those calls.
const maxWaitingWarnings = 100

func (c *client) receiveWarning(text string) {
	c.session.PrintWarning(text)
	if c.server.options.Script != nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.waitingWarnings) < maxWaitingWarnings {
		c.waitingWarnings = append(c.waitingWarnings, text)
	}
}

func (c *client) takeWarnings() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	warnings := c.waitingWarnings
	c.waitingWarnings = nil
	return warnings
}

// takeWarningLines returns the waiting warnings as they are printed.
func (c *client) takeWarningLines() string {
	return strings.Join(each(c.takeWarnings(), warning.Line), "")
}

// withWarnings adds the waiting warnings to a query's error, which they often explain.
func (c *client) withWarnings(err error) error {
	if err == nil {
		return nil
	}
	if lines := c.takeWarningLines(); lines != "" {
		return fmt.Errorf("%w\n%s", err, strings.TrimSuffix(lines, "\n"))
	}
	return err
}

func (c *client) configWithWarnings(ctx context.Context, request *pb.ConfigRequest) (*pb.ConfigResponse, error) {
	response, err := c.config(ctx, request)
	shown := request.GetOperation().GetSet() != nil || request.GetOperation().GetUnset() != nil
	if err == nil && shown {
		response.Warnings = append(response.Warnings, c.takeWarnings()...)
	}
	return response, err
}

func (c *client) analyzeWithWarnings(ctx context.Context, request *pb.AnalyzePlanRequest) (_ *pb.AnalyzePlanResponse, err error) {
	defer func() { err = c.withWarnings(err) }()
	defer sparkerr.Recover(&err)
	return c.analyzePlan(ctx, request)
}
