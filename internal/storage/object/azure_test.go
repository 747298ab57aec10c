package object

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"vonk/internal/storage"
)

// fakeAzure is an authority, a managed identity's endpoint and a container at one address. Its tokens say how they were obtained.
type fakeAzure struct {
	url           string
	tokensIssued  atomic.Int32
	authorization atomic.Value // of the last request to the container
}

func newFakeAzure(t *testing.T) *fakeAzure {
	f := &fakeAzure{}
	routes := http.NewServeMux()
	routes.HandleFunc("/{tenant}/v2.0/.well-known/openid-configuration", func(w http.ResponseWriter, r *http.Request) {
		base := f.url + "/" + r.PathValue("tenant")
		writeJSON(w, map[string]any{
			"issuer":                 base + "/v2.0",
			"authorization_endpoint": base + "/oauth2/v2.0/authorize",
			"token_endpoint":         base + "/oauth2/v2.0/token",
		})
	})
	routes.HandleFunc("/{tenant}/oauth2/v2.0/token", func(w http.ResponseWriter, r *http.Request) {
		proof := r.FormValue("client_secret") + r.FormValue("client_assertion")
		if proof == testSecret || !strings.HasPrefix(r.FormValue("scope"), azureScope) {
			w.WriteHeader(http.StatusUnauthorized)
			writeJSON(w, map[string]any{"error": "invalid_client", "error_description": "Invalid secret.\r\n" + proof})
			return
		}
		f.issue(w, r.PathValue("tenant"), r.FormValue("client_id"), proof)
	})
	routes.HandleFunc("/identity/{name}", func(w http.ResponseWriter, r *http.Request) {
		f.issue(w, r.PathValue("name"), cmp.Or(r.FormValue("client_id"), "system"))
	})
	routes.HandleFunc("/garbled", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"access_token": "`+testSecret)
	})
	routes.HandleFunc("/data", func(w http.ResponseWriter, r *http.Request) {
		f.authorization.Store(r.Header.Get("Authorization") + r.FormValue("sig"))
		_, _ = io.WriteString(w, "<EnumerationResults/>")
	})
	f.url = serveTLS(t, routes.ServeHTTP)
	return f
}

func (f *fakeAzure) issue(w http.ResponseWriter, facts ...string) {
	f.tokensIssued.Add(1)
	writeJSON(w, map[string]any{"access_token": strings.Join(facts, "/"), "expires_in": 3600, "token_type": "Bearer"})
}

func writeJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value)
}

// configure turns pairs of key=value into variables of the environment, and into settings that begin with fs.azure.
func (f *fakeAzure) configure(t *testing.T, pairs string) map[string]string {
	t.Setenv("AZURE_AUTHORITY_HOST", f.url)
	t.Setenv("IDENTITY_ENDPOINT", f.url+"/identity/machine")
	given := map[string]string{"fs.azure.endpoint": f.url}
	for pair := range strings.FieldsSeq(strings.ReplaceAll(pairs, "URL", f.url)) {
		key, value, _ := strings.Cut(pair, "=")
		if key == strings.ToUpper(key) {
			t.Setenv(key, value)
		} else {
			given["spark.hadoop.fs.azure."+key+".account.dfs.core.windows.net"] = value
		}
	}
	return given
}

const (
	withProvider = "account.auth.type=OAuth account.oauth.provider.type=org.apache.hadoop.fs.azurebfs.oauth2."
	withClient   = " account.oauth2.client.id=CLIENT "
	withSecret   = withClient + "account.oauth2.client.endpoint=URL/tenant/oauth2/token account.oauth2.client.secret="
	inPod        = " AZURE_TENANT_ID=pods AZURE_CLIENT_ID=CLIENT AZURE_FEDERATED_TOKEN_FILE=TOKEN_FILE_PATH"
	inShell      = " AZURE_TENANT_ID=shell AZURE_CLIENT_ID=CLIENT AZURE_CLIENT_SECRET=exported"
)

func TestAzureCredentials(t *testing.T) {
	tokenFile := filepath.Join(t.TempDir(), "token")
	check(t, os.WriteFile(tokenFile, []byte("federated"), 0o600))
	const ownWorkload = withClient + "account.oauth2.msi.tenant=tenant account.oauth2.token.file=TOKEN_FILE_PATH " +
		"account.oauth2.msi.authority=URL/ AZURE_AUTHORITY_HOST=https://127.0.0.1:1"
	const ownEndpoint = withClient + "account.oauth2.msi.endpoint=URL/identity/own"

	for name, c := range map[string]struct{ given, want string }{
		"client secret":                {withProvider + clientSecretProvider + withSecret + "set" + inShell, "Bearer tenant/CLIENT/set"},
		"implied client secret":        {withSecret + "set AZURE_STORAGE_KEY=a2V5", "Bearer tenant/CLIENT/set"},
		"exported client secret":       {withProvider + clientSecretProvider + inShell, "Bearer shell/CLIENT/exported"},
		"system identity":              {withProvider + managedIdentityProvider + " AZURE_STORAGE_KEY=a2V5", "Bearer machine/system"},
		"user identity":                {withProvider + managedIdentityProvider + withClient, "Bearer machine/CLIENT"},
		"identity's endpoint":          {withProvider + managedIdentityProvider + ownEndpoint, "Bearer own/CLIENT"},
		"workload identity":            {withProvider + workloadIdentityProvider + ownWorkload, "Bearer tenant/CLIENT/federated"},
		"workload identity of the pod": {withProvider + workloadIdentityProvider + inPod, "Bearer pods/CLIENT/federated"},
		"only the shell":               {inShell, "Bearer shell/CLIENT/exported"},
		"only the pod":                 {inPod, "Bearer pods/CLIENT/federated"},
		"only the machine":             {"AZURE_CLIENT_ID=CLIENT", "Bearer machine/CLIENT"},
		"key before identity":          {"AZURE_STORAGE_KEY=a2V5" + inPod, "SharedKey account:"},
		"SAS token before identity":    {"sas.fixed.token=?sig=signed" + inPod, "signed"},
		"auth.type before key":         {"account.auth.type=OAuth account.key=a2V5" + inPod, "Bearer pods/CLIENT/federated"},
	} {
		t.Run(name, func(t *testing.T) {
			// Microsoft's library keeps the tokens of managed identities for the whole process, by their ID.
			fill := strings.NewReplacer("=CLIENT", "="+rand.Text(), "TOKEN_FILE_PATH", tokenFile)
			f := newFakeAzure(t)
			s := open(t, azureRoot, f.configure(t, fill.Replace(c.given)))
			for range 2 {
				must(s.List(t.Context(), azureRoot, ""))
			}
			want := strings.ReplaceAll(c.want, "CLIENT", fill.Replace("=CLIENT")[1:])
			if got := f.authorization.Load().(string); !strings.HasPrefix(got, want) || f.tokensIssued.Load() > 1 {
				t.Errorf("got %q after %d tokens, want %q", got, f.tokensIssued.Load(), want)
			}
		})
	}
}

func TestAzureSignInFailures(t *testing.T) {
	const garbled = " account.oauth2.client.id=unseen account.oauth2.msi.endpoint=URL/garbled"
	for phrase, given := range map[string]string{
		"HTTP 401 invalid_client: Invalid secret.": withSecret + testSecret,
		"DefaultAzureCredential":                   inShell + " AZURE_CLIENT_SECRET=" + testSecret,
		"ManagedIdentityCredential":                withProvider + managedIdentityProvider + garbled,
		"no such file":                             withProvider + workloadIdentityProvider + inPod,
		"client.endpoint is missing":               withClient,
		"needs a client ID and a tenant":           withProvider + workloadIdentityProvider,
		"UserPasswordTokenProvider is not":         withProvider + "UserPasswordTokenProvider",
		"Custom is not supported":                  "account.auth.type=Custom",
		"account key is missing":                   "account.auth.type=SharedKey",
		"SAS token is missing":                     "account.auth.type=SAS",
		"not valid Base64":                         "account.key=!" + testSecret,
	} {
		t.Run(phrase, func(t *testing.T) {
			s, _, err := storage.Resolve(t.Context(), azureRoot, newFakeAzure(t).configure(t, given))
			if err == nil {
				_, err = s.List(t.Context(), azureRoot, "")
			}
			expectMessage(t, err, phrase)
			if errors.Is(err, fs.ErrNotExist) {
				t.Errorf("%v passes for a missing object", err)
			}
		})
	}
}

func TestPathAloneDoesNotGetTheMachinesToken(t *testing.T) {
	_, err := openAzure(t.Context(), "data@account.localhost", settings{})
	expectMessage(t, err, "not one of Azure Storage")
	for _, host := range []string{"core.windows.net", "core.chinacloudapi.cn", "core.usgovcloudapi.net"} {
		must(openAzure(t.Context(), "data@account.dfs."+host, settings{}))
	}
}

func TestTokenRequestsAreRetriedAndTimed(t *testing.T) {
	defer func(long time.Duration) { tokenTimeout = long }(tokenTimeout)
	tokenTimeout = 500 * time.Millisecond
	var asked atomic.Int32
	endpoint := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/token" {
			if r.Header.Get("Authorization") != "Bearer good" {
				w.WriteHeader(http.StatusForbidden)
			}
			_, _ = io.WriteString(w, "<EnumerationResults/>")
			return
		}
		secret := r.PostFormValue("client_secret")
		switch attempt := asked.Add(1); {
		case secret != testSecret:
			http.NotFound(w, r)
		case attempt == 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		case attempt == 2:
			<-r.Context().Done()
		default:
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, `{"access_token": "good", "expires_in": 3600}`)
		}
	})
	list := func(secret string) error {
		_, err := open(t, azureRoot, map[string]string{
			"fs.azure.endpoint": endpoint, "fs.azure.account.oauth2.client.endpoint": endpoint + "/token",
			"fs.azure.account.oauth2.client.id": "job", "fs.azure.account.oauth2.client.secret": secret,
		}).List(t.Context(), azureRoot, "")
		return err
	}
	check(t, list(testSecret))
	if err := list("wrong"); err == nil || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a failed sign-in gave %v", err)
	}
}
