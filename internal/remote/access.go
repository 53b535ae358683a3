package remote

import (
	"context"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/burnscar/burnscar/internal/fault"
)

// Open data buckets. They are read without credentials, also when named as s3://.
const (
	Collection1Bucket = "https://e84-earth-search-sentinel-data.s3.us-west-2.amazonaws.com"
	LegacyBucket      = "https://sentinel-cogs.s3.us-west-2.amazonaws.com"
	WorldCoverBucket  = "https://esa-worldcover.s3.eu-central-1.amazonaws.com"
)

const maxRedirects = 10

var remoteScheme = regexp.MustCompile(`^(?i:https?|s3)://`)

// IsRemote tells an address that a Reader can read from a local path.
func IsRemote(href string) bool { return remoteScheme.MatchString(href) }

// Display returns an address without the parts that may hold credentials.
func Display(href string) string {
	if !IsRemote(href) {
		return href
	}
	address, _, _ := strings.Cut(href, "?")
	if parsed, err := url.Parse(address); err == nil {
		parsed.User = nil
		return parsed.String()
	}
	return "an invalid address"
}

// Allow adds the hosts or buckets of addresses that the user, not a remote document, has named.
func (r *Reader) Allow(hrefs ...string) {
	for _, href := range hrefs {
		if address, err := parse(href); err == nil {
			r.allowed.Store(origin(address), true)
		}
	}
}

// Check returns ErrNotAllowed, with the fix, for an address that the Reader would refuse.
func (r *Reader) Check(href string) error {
	_, err := r.permitted(href)
	return err
}

func (r *Reader) permitted(href string) (*url.URL, error) {
	address, err := parse(href)
	if err != nil {
		return nil, err
	}
	if _, ok := r.allowed.Load(origin(address)); !ok {
		return nil, fault.Invalidf("%s is %w: if you trust it, name it with --allow-host or BURNSCAR_ALLOW_HOSTS", origin(address), ErrNotAllowed)
	}
	return address, nil
}

func (r *Reader) checkRedirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) > maxRedirects {
		return fault.Invalidf("the server redirects without end")
	}
	next.Header.Del("Referer") // the first address may hold a secret
	if origin(next.URL) == origin(earlier[0].URL) {
		return nil
	}
	return r.Check(next.URL.String())
}

// locate returns the http(s) address to ask for.
func (r *Reader) locate(ctx context.Context, href string) (string, error) {
	address, err := r.permitted(href)
	switch {
	case err != nil:
		return "", err
	}
	return address.String(), nil
}

func parse(href string) (*url.URL, error) {
	address, err := url.Parse(href)
	if err != nil || !IsRemote(href) || address.Host == "" {
		return nil, fault.Invalidf("%w: only http, https and s3 addresses are read", ErrNotAllowed)
	}
	for _, bucket := range []string{Collection1Bucket, LegacyBucket, WorldCoverBucket} {
		host := strings.TrimPrefix(bucket, "https://")
		if name, _, _ := strings.Cut(host, "."); address.Scheme == "s3" && address.Host == name {
			address.Scheme, address.Host = "https", host
		}
	}
	return address, nil
}

func origin(address *url.URL) string {
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[address.Scheme]
	return address.Scheme + "://" + strings.TrimSuffix(strings.ToLower(address.Host), defaultPort)
}
