package object

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"vonk/internal/lists"
)

const (
	// A token is for the resource, which newer endpoints call a scope. Both are the same in all of Azure's clouds.
	azureResource = "https://storage.azure.com/"
	azureScope    = azureResource + ".default"
	// kubernetesTokenFile is where the webhook of workload identity mounts a pod's token.
	kubernetesTokenFile = "/var/run/secrets/azure/tokens/azure-identity-token"
)

// The classes in fs.azure.account.oauth.provider.type that are supported, without their package.
const (
	clientSecretProvider     = "ClientCredsTokenProvider"
	managedIdentityProvider  = "MsiTokenProvider"
	workloadIdentityProvider = "WorkloadIdentityTokenProvider"
)

// tokenProviderOf returns the provider that the settings name or imply, or "" if they say nothing about OAuth.
func tokenProviderOf(setting lookup) string {
	if class := setting("account.oauth.provider.type"); class != "" {
		return class[strings.LastIndexByte(class, '.')+1:]
	}
	// With a client ID whose secret was forgotten, signing in as the machine instead would be wrong.
	if setting("account.oauth2.client.id") != "" || setting("account.oauth2.client.secret") != "" {
		return clientSecretProvider
	}
	return ""
}

// azureTokens returns the tokens of a provider. Without one, it looks where Azure's own tools do: in the environment, for a workload
// identity, for a managed identity, and for a sign-in of the Azure CLI.
func azureTokens(ctx context.Context, provider string, setting lookup) (oauth2.TokenSource, error) {
	var identity azcore.TokenCredential
	var err error
	switch provider {
	case "":
		options := &azidentity.DefaultAzureCredentialOptions{ClientOptions: identityOptions(""), DisableInstanceDiscovery: true}
		identity, err = azidentity.NewDefaultAzureCredential(options)
	case clientSecretProvider:
		return clientSecretTokens(ctx, setting)
	case managedIdentityProvider:
		identity, err = managedIdentity(setting)
	case workloadIdentityProvider:
		identity, err = workloadIdentity(setting)
	default:
		err = fmt.Errorf("the token provider %.60s is not supported; use %s, %s or %s",
			provider, clientSecretProvider, managedIdentityProvider, workloadIdentityProvider)
	}
	return tokensOf(identity), err
}

// identityOptions returns the options for an authority, such as https://login.microsoftonline.us, or for the default one if it is empty.
// Callers turn instance discovery off: the user chose the authority, and checking it takes a request to the public cloud.
func identityOptions(authority string) azcore.ClientOptions {
	return azcore.ClientOptions{
		Cloud:     cloud.Configuration{ActiveDirectoryAuthorityHost: authority},
		Transport: tokenClient,
		// tokenClient retries everything else. A virtual machine's identity endpoint returns these while it is being updated.
		Retry: policy.RetryOptions{ShouldRetry: func(r *http.Response, _ error) bool {
			return r != nil && r.Request.Method == http.MethodGet && runtime.HasStatusCode(r, http.StatusNotFound, http.StatusGone)
		}},
	}
}

func clientSecretTokens(ctx context.Context, setting lookup) (oauth2.TokenSource, error) {
	id := setting("account.oauth2.client.id")
	secret := setting("account.oauth2.client.secret")
	endpoint := setting("account.oauth2.client.endpoint")
	if secret == "" && os.Getenv("AZURE_CLIENT_SECRET") != "" {
		options := &azidentity.EnvironmentCredentialOptions{ClientOptions: identityOptions(""), DisableInstanceDiscovery: true}
		identity, err := azidentity.NewEnvironmentCredential(options)
		return tokensOf(identity), err
	}
	if id == "" || secret == "" || endpoint == "" {
		return nil, errors.New("fs.azure.account.oauth2.client.id, client.secret or client.endpoint is missing; " +
			"set all three, or name another provider in fs.azure.account.oauth.provider.type")
	}

	if authority, tenant, ok := parseEntraEndpoint(endpoint); ok {
		options := &azidentity.ClientSecretCredentialOptions{ClientOptions: identityOptions(authority), DisableInstanceDiscovery: true}
		identity, err := azidentity.NewClientSecretCredential(tenant, id, secret, options)
		return tokensOf(identity), err
	}

	// The setting may be any URL, such as a gateway's, and azidentity can only find the URL from an authority.
	client := clientcredentials.Config{ClientID: id, ClientSecret: secret, TokenURL: endpoint, AuthStyle: oauth2.AuthStyleInParams}
	if strings.Contains(endpoint, "/v2.0/") {
		client.Scopes = []string{azureScope}
	} else {
		client.EndpointParams = url.Values{"resource": {azureResource}}
	}
	return client.TokenSource(ctx), nil
}

var entraEndpoint = regexp.MustCompile(`^(https://[^/]+)/([^/]+)/oauth2/(?:v2\.0/)?token$`)

// parseEntraEndpoint splits a token endpoint of Microsoft Entra ID, such as https://login.microsoftonline.com/TENANT/oauth2/token.
func parseEntraEndpoint(endpoint string) (authority, tenant string, ok bool) {
	match := entraEndpoint.FindStringSubmatch(endpoint)
	if match == nil {
		return "", "", false
	}
	authorities := []string{
		cloud.AzurePublic.ActiveDirectoryAuthorityHost,
		cloud.AzureChina.ActiveDirectoryAuthorityHost,
		cloud.AzureGovernment.ActiveDirectoryAuthorityHost,
		os.Getenv("AZURE_AUTHORITY_HOST"),
	}
	authority, tenant = match[1], match[2]
	return authority, tenant, slices.Contains(authorities, authority) || slices.Contains(authorities, authority+"/")
}

func managedIdentity(setting lookup) (azcore.TokenCredential, error) {
	options := &azidentity.ManagedIdentityCredentialOptions{ClientOptions: identityOptions("")}
	if id := cmp.Or(setting("account.oauth2.client.id"), os.Getenv("AZURE_CLIENT_ID")); id != "" {
		options.ID = azidentity.ClientID(id)
	}
	if endpoint := setting("account.oauth2.msi.endpoint"); endpoint != "" {
		parsed, err := url.Parse(endpoint)
		if err != nil || !isWebAddress(parsed) {
			return nil, errors.New("fs.azure.account.oauth2.msi.endpoint is not a valid URL")
		}
		options.PerCallPolicies = []policy.Policy{identityEndpoint{parsed}}
	}
	return azidentity.NewManagedIdentityCredential(options)
}

// identityEndpoint sends the requests for a managed identity's token to another URL, for which azidentity has no option.
type identityEndpoint struct{ url *url.URL }

func (e identityEndpoint) Do(r *policy.Request) (*http.Response, error) {
	redirected := *e.url
	redirected.RawQuery = r.Raw().URL.RawQuery
	r.Raw().URL = &redirected
	r.Raw().Host = redirected.Host
	return r.Next()
}

// workloadIdentity takes what the settings lack from the variables that Kubernetes gives the pod.
func workloadIdentity(setting lookup) (azcore.TokenCredential, error) {
	tokenFile := cmp.Or(setting("account.oauth2.token.file"), os.Getenv("AZURE_FEDERATED_TOKEN_FILE"), kubernetesTokenFile)
	options := &azidentity.WorkloadIdentityCredentialOptions{
		ClientOptions:            identityOptions(setting("account.oauth2.msi.authority")),
		DisableInstanceDiscovery: true,
		ClientID:                 cmp.Or(setting("account.oauth2.client.id"), os.Getenv("AZURE_CLIENT_ID")),
		TenantID:                 cmp.Or(setting("account.oauth2.msi.tenant"), os.Getenv("AZURE_TENANT_ID")),
		TokenFilePath:            tokenFile,
	}
	if options.ClientID == "" || options.TenantID == "" {
		return nil, errors.New("a workload identity needs a client ID and a tenant; set fs.azure.account.oauth2.client.id and msi.tenant")
	}
	return azidentity.NewWorkloadIdentityCredential(options)
}

// tokensOf keeps each token until it expires. Not all identities do that, and the Azure CLI's starts a program for each one.
func tokensOf(identity azcore.TokenCredential) oauth2.TokenSource {
	return oauth2.ReuseTokenSource(nil, identityTokens{identity})
}

type identityTokens struct{ identity azcore.TokenCredential }

func (t identityTokens) Token() (*oauth2.Token, error) {
	token, err := t.identity.GetToken(context.Background(), policy.TokenRequestOptions{Scopes: []string{azureScope}})
	if err != nil {
		return nil, summarizeSignInError(err)
	}
	return &oauth2.Token{AccessToken: token.Token, Expiry: token.ExpiresOn}, nil
}

// credentialOutcome matches a line in which azidentity says why one kind of credential failed.
var credentialOutcome = regexp.MustCompile(`(?m)^\t?\w+Credential\b.*`)

// summarizeSignInError leaves out the responses that azidentity's errors quote, since a malformed one may hold a token.
func summarizeSignInError(err error) error {
	firstLine, rest, _ := strings.Cut(err.Error(), "\n")
	parts := append([]string{firstLine}, credentialOutcome.FindAllString(rest, -1)...)

	if failed, ok := errors.AsType[*azidentity.AuthenticationFailedError](err); ok && failed.RawResponse != nil {
		var refusal struct {
			Code        string `json:"error"`
			Description string `json:"error_description"`
			Message     string // App Service has this instead.
		}
		body, _ := runtime.Payload(failed.RawResponse)
		_ = json.Unmarshal(body, &refusal) // Without these, the status has to do.
		failure := newStatusError(failed.RawResponse.StatusCode, refusal.Code, cmp.Or(refusal.Description, refusal.Message))
		parts = []string{firstLine, failure.Error()}
	}
	return errors.New(strings.Join(lists.Map(parts, strings.TrimSpace), "\n"))
}
