package object

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/url"
	"regexp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// s3Endpoint says where a bucket's requests go.
type s3Endpoint struct {
	customURL       string // if empty, the SDK derives the address from the region
	region          string // the one to try first
	pathStyle       bool
	fips, dualStack bool

	bucketURL string // where all that leads
	isAmazon  bool
}

// chooseS3Endpoint follows Hadoop's settings, and then the environment and the profile of the AWS CLI.
func chooseS3Endpoint(base aws.Config, bucket string, setting lookup) (s3Endpoint, error) {
	ambient := s3.NewFromConfig(base).Options()
	e := s3Endpoint{region: base.Region, pathStyle: isTrue(setting("path.style.access")), isAmazon: true}
	fips := setting("endpoint.fips")

	address := cmp.Or(setting("endpoint"), aws.ToString(ambient.BaseEndpoint))
	switch {
	case address == "" || isGlobalEndpoint(address):
		ambientFIPS := ambient.EndpointOptions.UseFIPSEndpoint == aws.FIPSEndpointStateEnabled
		e.fips = isTrue(fips) || (fips == "" && ambientFIPS)
		e.dualStack = ambient.EndpointOptions.UseDualStackEndpoint == aws.DualStackEndpointStateEnabled
	case isTrue(fips):
		return e, errors.New("fs.s3a.endpoint.fips cannot be combined with a custom endpoint; remove one of them")
	default:
		if err := e.useCustomURL(address, bucket, setting); err != nil {
			return e, err
		}
	}

	resolved, err := e.resolve(bucket)
	e.bucketURL = resolved.String()
	return e, err
}

func (e *s3Endpoint) useCustomURL(address, bucket string, setting lookup) error {
	scheme := "https"
	if strings.EqualFold(setting("connection.ssl.enabled"), "false") {
		scheme = "http"
	}
	e.customURL = withScheme(address, scheme)
	parsed, err := url.Parse(e.customURL)
	// The SDK's errors quote the URL, so one with a password or a query must not get that far.
	if err != nil || !isWebAddress(parsed) || parsed.User != nil || parsed.RawQuery != "" {
		return errors.New("fs.s3a.endpoint is not a valid URL; it must be like https://HOST:PORT, without credentials")
	}

	host := parsed.Hostname()
	region := amazonRegionOf(host)
	e.isAmazon = region != "" || isGlobalEndpoint(host)
	if region != "" && setting("endpoint.region") == "" {
		e.region = region
	}

	// An IP address has no subdomains, and a bucket with a dot in its name would not match the endpoint's certificate.
	lacksSubdomains := net.ParseIP(host) != nil || host == "localhost"
	e.pathStyle = e.pathStyle || lacksSubdomains || strings.Contains(bucket, ".")
	return nil
}

func (e s3Endpoint) apply(o *s3.Options) {
	o.BaseEndpoint = optional(e.customURL)
	o.Region = e.region
	o.UsePathStyle = e.pathStyle

	o.EndpointOptions.UseFIPSEndpoint = aws.FIPSEndpointStateDisabled
	if e.fips {
		o.EndpointOptions.UseFIPSEndpoint = aws.FIPSEndpointStateEnabled
	}
	o.EndpointOptions.UseDualStackEndpoint = aws.DualStackEndpointStateDisabled
	if e.dualStack {
		o.EndpointOptions.UseDualStackEndpoint = aws.DualStackEndpointStateEnabled
	}
}

// resolve returns the URL of a bucket or, without one, of the service. It applies the SDK's rules, and sends no request.
func (e s3Endpoint) resolve(bucket string) (url.URL, error) {
	resolved, err := s3.NewDefaultEndpointResolverV2().ResolveEndpoint(context.Background(), s3.EndpointParameters{
		Bucket:         optional(bucket),
		Region:         &e.region,
		Endpoint:       optional(e.customURL),
		ForcePathStyle: &e.pathStyle,
		UseFIPS:        &e.fips,
		UseDualStack:   &e.dualStack,
	})
	return resolved.URI, err
}

// amazonHost returns the usual host of S3 in a region, or "" if the name is not valid.
func amazonHost(region string) string {
	resolved, _ := s3Endpoint{region: region}.resolve("")
	return resolved.Host
}

// isGlobalEndpoint reports whether an address is the one of S3 that has no region. Hadoop takes that to mean any region.
func isGlobalEndpoint(address string) bool {
	return withScheme(address, "https") == "https://"+amazonHost("aws-global")
}

// regionInHost matches the region in hosts that begin like s3.eu-west-1, s3-fips.dualstack.us-gov-east-1 or bucket.vpce-1a.s3.cn-north-1.
var regionInHost = regexp.MustCompile(`(?:^|\.)s3(?:-fips)?[.-](?:dualstack\.)?([a-z]+(?:-[a-z]+)+-\d+)\.`)

// amazonRegionOf returns the region of one of Amazon's S3 hosts, or "" for any other host.
func amazonRegionOf(host string) string {
	match := regionInHost.FindStringSubmatch(host)
	if match == nil {
		return ""
	}
	// Other vendors name their hosts in the same way, so the domain must be the one that Amazon has for that region.
	region := match[1]
	_, domain, _ := strings.Cut(amazonHost(region), region)
	if domain == "" || !strings.HasSuffix(host, domain) {
		return ""
	}
	return region
}
