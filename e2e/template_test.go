//go:build linux && amd64

// Package e2e tests what `make bundle`, `make synth` and `make dist` produce, on emulators.
package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/burnscar/burnscar/internal/testkit"
)

const (
	account, region = "123456789012", "us-west-2"
	publicHost      = "maps.example.org"
)

type object = map[string]any

// template is a synthesized stack.
type template struct {
	Resources map[string]resource
	Outputs   map[string]struct{ Value any }

	t    testing.TB
	path string
	// endpoint is where its queues are to be found.
	endpoint string
}

type resource struct {
	Type, DeletionPolicy string
	Properties           object
}

// built returns a file that `make test` builds.
func built(t testing.TB, name string) string {
	t.Helper()
	found, _ := filepath.Glob(filepath.Join(testkit.Root(t), name))
	require.Len(t, found, 1, "%s is not built; run the tests with `make test`", name)
	return found[0]
}

// synthCommand is what `make synth` runs.
func synthCommand(t testing.TB, settings, out string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), built(t, "build/cdk"), "-settings", settings, "-bundles", built(t, "build/lambda"), "-out", out)
	command.Env = append(os.Environ(), "JSII_NODE="+testkit.Tool(t, "node", "node"))
	return command
}

// synthesize fails on any finding of cdk-nag's.
func synthesize(t testing.TB, settings string) *template {
	out := t.TempDir()
	output, err := synthCommand(t, settings, out).CombinedOutput()
	require.NoError(t, err, "%s", output)
	tm := &template{t: t, path: filepath.Join(out, "burnscar.template.json")}
	require.NoError(t, json.Unmarshal(readFile(t, tm.path), tm))
	return tm
}

// lint leaves out W3005, a dependency that is stated twice: the CDK writes one for every function's role.
func (tm *template) lint(t *testing.T) {
	testkit.Python(t, "from cfnlint.runner import main; main()", "--regions", region, "--ignore-checks", "W3005", "--template", tm.path)
}

// all returns the resolved properties of each resource of a type, by its physical id.
func all[Properties any](tm *template, kind string) map[string]Properties {
	found := map[string]Properties{}
	for id, r := range tm.Resources {
		if r.Type == "AWS::"+kind {
			found[tm.ref(id)] = convert[Properties](tm.t, tm.resolve(r.Properties))
		}
	}
	return found
}

func convert[To any](t testing.TB, value any) (converted To) {
	text, err := json.Marshal(value)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &converted))
	return converted
}

// resolve does CloudFormation's part, naming resources that have no name after their logical ids.
func (tm *template) resolve(value any) any {
	switch value := value.(type) {
	case []any:
		resolved := make([]any, len(value))
		for i, element := range value {
			resolved[i] = tm.resolve(element)
		}
		return resolved
	case object:
		resolved := object{}
		for key, field := range value {
			resolved[key] = tm.resolve(field)
		}
		if id, ok := resolved["Ref"].(string); ok {
			return tm.ref(id)
		}
		if arguments, ok := resolved["Fn::GetAtt"].([]any); ok {
			return tm.attribute(arguments[0].(string), arguments[1].(string))
		}
		if arguments, ok := resolved["Fn::Join"].([]any); ok {
			return strings.Join(convert[[]string](tm.t, arguments[1]), arguments[0].(string))
		}
		return resolved
	}
	return value
}

func (tm *template) name(id string) string {
	if name, ok := tm.Resources[id].Properties["QueueName"].(string); ok {
		return name
	}
	return strings.ToLower(id)
}

func (tm *template) ref(id string) string {
	if value, ok := map[string]string{"AWS::AccountId": account, "AWS::Partition": "aws", "AWS::URLSuffix": "amazonaws.com"}[id]; ok {
		return value
	}
	switch tm.Resources[id].Type {
	case "AWS::SQS::Queue":
		return tm.queueURL(tm.name(id))
	case "AWS::SNS::Topic":
		return arn("sns", tm.name(id))
	}
	return tm.name(id)
}

func (tm *template) attribute(id, name string) string {
	switch kind := tm.Resources[id].Type; {
	case name == "QueueName":
		return tm.name(id)
	case kind == "AWS::SQS::Queue":
		return arn("sqs", tm.name(id))
	case kind == "AWS::S3::Bucket" && name == "Arn":
		return "arn:aws:s3:::" + tm.name(id)
	case kind == "AWS::CloudFront::Distribution":
		return publicHost
	}
	return tm.name(id)
}

// queueURL takes a queue's name or ARN.
func (tm *template) queueURL(queue string) string {
	return fmt.Sprintf("%s/%s/%s", tm.endpoint, account, queue[strings.LastIndex(queue, ":")+1:])
}

func (tm *template) output(name string) string { return tm.resolve(tm.Outputs[name].Value).(string) }

// asset returns the folder that the CDK would zip and upload under a key.
func (tm *template) asset(key string) string {
	return filepath.Join(filepath.Dir(tm.path), "asset."+strings.TrimSuffix(key, ".zip"))
}

func arn(service, name string) string {
	return fmt.Sprintf("arn:aws:%s:%s:%s:%s", service, region, account, name)
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return content
}

func writeFile(t testing.TB, folder, name, content string) string {
	path := filepath.Join(folder, name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

// The properties that the tests read.
type (
	functionProperties struct {
		Description, Role, Runtime   string
		MemorySize, Timeout          int
		ReservedConcurrentExecutions *int
		Code                         struct{ S3Key string }
		Layers                       []string
		Environment                  struct{ Variables map[string]string }
		LoggingConfig                struct{ LogGroup string }
	}
	eventSourceProperties struct {
		EventSourceArn, FunctionName string
		BatchSize                    int
		FunctionResponseTypes        []string
		ScalingConfig                struct{ MaximumConcurrency int }
	}
	ruleProperties  struct{ Targets []struct{ Arn string } }
	alarmProperties struct {
		Namespace, MetricName string
		Dimensions            []struct{ Name, Value string }
		AlarmActions          []string
	}
)
