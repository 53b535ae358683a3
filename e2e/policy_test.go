//go:build linux && amd64

package e2e

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// policy is the statements of a role, or those of a resource about one service.
type policy []statement

type statement struct {
	Effect           string
	Action, Resource oneOrMore
	Principal        any
	Condition        object
}

type oneOrMore []string

func (s *oneOrMore) UnmarshalJSON(text []byte) error {
	if text[0] != '[' {
		text = slices.Concat([]byte("["), text, []byte("]"))
	}
	return json.Unmarshal(text, (*[]string)(s))
}

func (s oneOrMore) match(text string) bool {
	return slices.ContainsFunc(s, func(pattern string) bool {
		expression := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern))
		return regexp.MustCompile("^" + expression + "$").MatchString(text)
	})
}

func (p policy) allows(action, resource string) (allowed bool) {
	for _, s := range p {
		if s.Action.match(action) && s.Resource.match(resource) {
			if s.Effect == "Deny" {
				return false
			}
			allowed = true
		}
	}
	return allowed
}

type policyProperties struct {
	Roles          []string
	PolicyDocument struct{ Statement policy }
}

func (tm *template) rolePolicy(role string) (p policy) {
	for _, properties := range all[policyProperties](tm, "IAM::Policy") {
		if slices.Contains(properties.Roles, role) {
			p = append(p, properties.PolicyDocument.Statement...)
		}
	}
	for _, s := range p {
		require.Empty(tm.t, s.Condition, "allows does not evaluate conditions")
	}
	return p
}

// servicePolicy returns what the resource policies of a type say of one AWS service.
func (tm *template) servicePolicy(kind, service string) (p policy) {
	for _, properties := range all[policyProperties](tm, kind) {
		for _, s := range properties.PolicyDocument.Statement {
			if principal, _ := s.Principal.(object); principal["Service"] == service+".amazonaws.com" {
				require.NotEmpty(tm.t, s.Condition, "%s would act for anyone", service)
				p = append(p, s)
			}
		}
	}
	return p
}

// gate stands between a function and moto, which enforces no policy. A call that the role does not allow fails the test.
type gate struct {
	URL string

	mutex sync.Mutex
	calls map[string]int // by action
}

type call struct{ action, resource string }

func newGate(t testing.TB, function string, role policy, endpoint string) *gate {
	target, err := url.Parse(endpoint)
	require.NoError(t, err)
	g, proxy := &gate{calls: map[string]int{}}, httputil.NewSingleHostReverseProxy(target)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for _, c := range callsOf(r) {
			g.mutex.Lock()
			g.calls[c.action]++
			g.mutex.Unlock()
			if !role.allows(c.action, c.resource) {
				t.Errorf("the role of %s does not allow %s on %s", function, c.action, c.resource)
				w.WriteHeader(http.StatusForbidden)
				return
			}
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	g.URL = server.URL
	return g
}

var signedFor = regexp.MustCompile(`/(\w+)/aws4_request`)

// callsOf returns the permissions that a request needs. One that it does not know needs one that no role has.
func callsOf(r *http.Request) []call {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	var input struct{ QueueURL, SecretID string }
	_ = json.Unmarshal(body, &input)
	_, operation, _ := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
	switch service := append(signedFor.FindStringSubmatch(r.Header.Get("Authorization")), "", "")[1]; service {
	case "s3":
		return s3Calls(r)
	case "sqs":
		return []call{{"sqs:" + operation, arn("sqs", path.Base(input.QueueURL))}}
	case "secretsmanager":
		return []call{{"secretsmanager:" + operation, arn("secretsmanager", "secret:"+input.SecretID+"-AbCdEf")}}
	case "sns":
		form, _ := url.ParseQuery(string(body))
		return []call{{"sns:" + form.Get("Action"), form.Get("TopicArn")}}
	default:
		return []call{{service + ":unknown", r.URL.Path}}
	}
}

func s3Calls(r *http.Request) []call {
	name, key, _ := strings.Cut(r.URL.Path[1:], "/")
	bucket, query := "arn:aws:s3:::"+name, r.URL.Query()
	get, list := call{"s3:GetObject", bucket + "/" + key}, call{"s3:ListBucket", bucket}
	put := call{"s3:PutObject", get.resource}
	switch query.Del("x-id"); {
	case query.Has("list-type"):
		return []call{list}
	case len(query) > 0 || key == "":
	case r.Method == http.MethodGet || r.Method == http.MethodHead:
		return []call{get, list} // without ListBucket, an absent key is 403
	case r.Method == http.MethodPut && r.Header.Get("If-Match") != "":
		return []call{put, get}
	case r.Method == http.MethodPut:
		return []call{put}
	case r.Method == http.MethodDelete:
		return []call{{"s3:DeleteObject", get.resource}}
	}
	return []call{{"s3:unknown", r.URL.String()}}
}
