package main

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/burnscar/burnscar/internal/testkit"
)

func TestEstimatePricesADeploymentOrARun(t *testing.T) {
	estimate := func(args string) (result estimateResult) {
		var stdout, stderr bytes.Buffer
		require.Zero(t, run(t.Context(), strings.Fields("estimate --json "+args), &stdout, &stderr), stderr.String())
		require.NoError(t, json.Unmarshal(stdout.Bytes(), &result))
		return result
	}
	month := estimate("--tile 11SLU 11SMU")
	assert.Equal(t, 2, month.Tiles)
	assert.Greater(t, month.OneFire.Dollars, month.IdleDollars)

	year := estimate("--tile 11SLU 11SMU --from 2024-01-01 --to 2024-12-31")
	assert.InDelta(t, 24, year.OneFire.Maps, 0)
	assert.Zero(t, year.IdleDollars)
}

func TestOperatorsVerbsRefuseBadInputBeforeCallingAWS(t *testing.T) {
	testkit.PointAWSAt(t, "http://127.0.0.1:9")
	for args, want := range map[string]string{
		"estimate":                           "the place is missing",
		"estimate --world --tile 11SLU":      "keep one",
		"estimate --world --fire-share 35":   "from 0 to 1",
		"estimate --tile 11SLU --product r0": "the dates are missing",
		"redrive jobs":                       "there is no queue",
		"redrive --discard":                  "name the queues",
		"backfill --tile 11SLU --from 2001-01-01 --to 2024-01-01":                  "Sentinel-2 starts on",
		"backfill --tile 11SLU --from 2024-01-01 --to 2024-02-01 --product period": "burnscar map",
	} {
		var stdout, stderr bytes.Buffer
		assert.Equal(t, exitBadInput, run(t.Context(), strings.Fields(args), &stdout, &stderr), args)
		assert.Contains(t, stderr.String(), want)
	}
}
