package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/burnscar/burnscar/internal/cloud"
	"github.com/burnscar/burnscar/internal/operator"
	"github.com/burnscar/burnscar/internal/product"
	"github.com/burnscar/burnscar/internal/stack"
)

// stackFlags are --stack and --region, with the defaults of `make deploy`.
type stackFlags struct{ name, region string }

func (f *stackFlags) register(command *cobra.Command) {
	command.Flags().StringVar(&f.name, "stack", stack.DefaultName, "the stack's `NAME`")
	command.Flags().StringVar(&f.region, "region", stack.DefaultRegion, "the stack's `REGION`")
}

func (f *stackFlags) find(ctx context.Context) (*cloud.Deployment, error) {
	return operator.Find(ctx, f.name, f.region)
}

// parseKinds reads a --product that may name several, and counts each once.
func parseKinds(names []string) ([]product.Kind, error) {
	var kinds []product.Kind
	for _, name := range names {
		kind, err := product.ParseKind(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	return kinds, nil
}
