//go:build linux && amd64

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/aws-sdk-go-v2/service/sns"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	sqstypes "github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/stretchr/testify/require"

	"github.com/burnscar/burnscar/internal/store"
	"github.com/burnscar/burnscar/internal/testkit"
)

// emulatedAccount is moto with a template's resources in it. moto's own CloudFormation skips subscriptions
// and runs no functions, so this reads the template and does what AWS would.
type emulatedAccount struct {
	*template
	aws       aws.Config
	sqs       *sqs.Client
	sns       *sns.Client
	bucket    string
	functions map[string]*function // by physical id
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

func deploy(t testing.TB, tm *template) *emulatedAccount {
	tm.endpoint = testkit.Moto(t)
	settings := must(store.AWSSettings(t.Context()))(t)
	a := &emulatedAccount{template: tm, aws: settings, sqs: sqs.NewFromConfig(settings), sns: sns.NewFromConfig(settings), functions: map[string]*function{}}
	for a.bucket = range all[object](tm, "S3::Bucket") {
		must(store.S3Client(settings).CreateBucket(t.Context(), &s3.CreateBucketInput{
			Bucket: &a.bucket, CreateBucketConfiguration: &s3types.CreateBucketConfiguration{LocationConstraint: region},
		}))(t)
	}
	a.createQueues()
	for topic := range all[object](tm, "SNS::Topic") {
		a.createTopic(topic)
	}
	for _, s := range all[struct {
		TopicArn, Endpoint string
		FilterPolicy       json.RawMessage
	}](tm, "SNS::Subscription") {
		require.True(t, tm.servicePolicy("SQS::QueuePolicy", "sns").allows("sqs:SendMessage", s.Endpoint))
		a.createTopic(s.TopicArn)
		a.subscribe(s.TopicArn, s.Endpoint, string(s.FilterPolicy))
	}
	for id, properties := range all[functionProperties](tm, "Lambda::Function") {
		a.functions[id] = tm.function(properties)
	}
	outputs := object{}
	for name := range tm.Outputs {
		outputs[name] = object{"Value": tm.output(name)}
	}
	must(cloudformation.NewFromConfig(settings).CreateStack(t.Context(), &cloudformation.CreateStackInput{
		StackName: new("burnscar"), TemplateBody: new(string(must(json.Marshal(object{"Resources": object{}, "Outputs": outputs}))(t))),
	}))(t)
	return a
}

func (a *emulatedAccount) createQueues() {
	for _, withDeadLetters := range []bool{false, true} {
		for url, properties := range all[map[string]json.RawMessage](a.template, "SQS::Queue") {
			if (properties["RedrivePolicy"] != nil) != withDeadLetters {
				continue
			}
			attributes := map[string]string{}
			for name, value := range properties {
				attributes[name] = string(value)
			}
			delete(attributes, "Tags")
			delete(attributes, "QueueName")
			must(a.sqs.CreateQueue(a.t.Context(), &sqs.CreateQueueInput{QueueName: new(path.Base(url)), Attributes: attributes}))(a.t)
		}
	}
}

func (a *emulatedAccount) createTopic(topic string) {
	must(a.sns.CreateTopic(a.t.Context(), &sns.CreateTopicInput{Name: new(topic[strings.LastIndex(topic, ":")+1:])}))(a.t)
}

func (a *emulatedAccount) subscribe(topic, queue, filter string) {
	must(a.sns.Subscribe(a.t.Context(), &sns.SubscribeInput{
		TopicArn: &topic, Protocol: new("sqs"), Endpoint: &queue, Attributes: map[string]string{"FilterPolicy": filter},
	}))(a.t)
}

func (a *emulatedAccount) named(name string) *function {
	for _, f := range a.functions {
		if f.Description == "burnscar "+name {
			return f
		}
	}
	a.t.Fatalf("the stack has no function %s", name)
	return nil
}

// runSchedules fires every rule once, and does the work that follows.
func (a *emulatedAccount) runSchedules(now time.Time) {
	rules := all[ruleProperties](a.template, "Events::Rule")
	for _, id := range slices.Sorted(maps.Keys(rules)) {
		a.functions[rules[id].Targets[0].Arn].invoke(now, events.EventBridgeEvent{Source: "aws.events", Time: now})
	}
	a.drain(now)
}

// drain plays the event sources until the queues are empty.
func (a *emulatedAccount) drain(now time.Time) {
	sources := all[eventSourceProperties](a.template, "Lambda::EventSourceMapping")
	for busy := true; busy; {
		busy = false
		for _, source := range sources {
			for a.deliver(now, source) {
				busy = true
			}
		}
	}
}

func (a *emulatedAccount) deliver(now time.Time, source eventSourceProperties) bool {
	f, url := a.functions[source.FunctionName], a.queueURL(source.EventSourceArn)
	var batch events.SQSEvent
	for _, m := range a.receive(url, source.BatchSize) {
		batch.Records = append(batch.Records, events.SQSMessage{
			MessageId: *m.MessageId, ReceiptHandle: *m.ReceiptHandle, Body: *m.Body, Attributes: m.Attributes, EventSourceARN: source.EventSourceArn,
		})
	}
	if batch.Records == nil {
		return false
	}
	require.JSONEq(a.t, `{"batchItemFailures": []}`, string(f.invoke(now, batch)), f.Description)
	for _, m := range batch.Records {
		must(a.sqs.DeleteMessage(a.t.Context(), &sqs.DeleteMessageInput{QueueUrl: &url, ReceiptHandle: &m.ReceiptHandle}))(a.t)
	}
	return true
}

func (a *emulatedAccount) receive(url string, limit int) []sqstypes.Message {
	return must(a.sqs.ReceiveMessage(a.t.Context(), &sqs.ReceiveMessageInput{
		QueueUrl: &url, MaxNumberOfMessages: int32(min(limit, 10)), MessageSystemAttributeNames: []sqstypes.MessageSystemAttributeName{"All"},
	}))(a.t).Messages
}

// listen subscribes to the alerts as a user would, and returns a function that reads what passed the filter.
func (a *emulatedAccount) listen(name, filter string) func() []object {
	must(a.sqs.CreateQueue(a.t.Context(), &sqs.CreateQueueInput{QueueName: &name}))(a.t)
	a.subscribe(a.output("AlertsTopic"), arn("sqs", name), filter)
	return func() (alerts []object) {
		for _, m := range a.receive(a.queueURL(name), 10) {
			envelope := convert[struct{ Message string }](a.t, json.RawMessage(*m.Body))
			alerts = append(alerts, convert[object](a.t, json.RawMessage(envelope.Message)))
		}
		return alerts
	}
}

func (a *emulatedAccount) countCalls() string {
	total := 0
	for _, f := range a.functions {
		for _, count := range f.gate.calls {
			total += count
		}
	}
	return fmt.Sprint(total, " permissions checked")
}
