package object

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
)

// azureCredential is a sharedKey, a sasToken or a *bearer.
type azureCredential interface {
	authorize(r *http.Request) error
}

// The values of fs.azure.account.auth.type that are supported.
const (
	authSharedKey = "SharedKey"
	authSAS       = "SAS"
	authOAuth     = "OAuth"
)

// chooseAzureCredential follows Hadoop's settings, and then the environment. Without an auth.type, it uses the first kind that is given.
// isTrusted says that the endpoint is Azure's, or one that a setting names.
func chooseAzureCredential(ctx context.Context, account string, isTrusted bool, setting lookup) (azureCredential, error) {
	key := setting("account.key")
	token := setting("sas.fixed.token")
	provider := tokenProviderOf(setting)
	authType := setting("account.auth.type")

	needsNoSecret := provider != "" && provider != clientSecretProvider
	hasOAuth := authType == "" && (needsNoSecret || setting("account.oauth2.client.secret") != "")
	if key == "" && token == "" && !hasOAuth {
		key = os.Getenv("AZURE_STORAGE_KEY")
		token = os.Getenv("AZURE_STORAGE_SAS_TOKEN")
	}
	if authType == "" {
		switch {
		case key != "":
			authType = authSharedKey
		case token != "":
			authType = authSAS
		case provider != "" || isTrusted || os.Getenv("AZURE_CLIENT_SECRET") != "":
			authType = authOAuth
		default:
			// A path can come from data, such as a Delta log, and must not be enough to send the machine's token to any host.
			return nil, errors.New("no credentials are set, and the host is not one of Azure Storage; " +
				"set spark.hadoop.fs.azure.account.key, or fs.azure.account.auth.type=OAuth to send it this machine's token")
		}
	}

	switch authType {
	case authSharedKey:
		return newSharedKey(account, key)
	case authSAS:
		if token == "" {
			return nil, errors.New("the SAS token is missing; set spark.hadoop.fs.azure.sas.fixed.token")
		}
		return sasToken(strings.TrimPrefix(token, "?")), nil
	case authOAuth:
		tokens, err := azureTokens(ctx, provider, setting)
		return &bearer{tokens: tokens}, err
	}
	return nil, fmt.Errorf("fs.azure.account.auth.type %.20s is not supported; use SharedKey, SAS or OAuth", authType)
}

// sasToken is a shared access signature, in the form of a URL's query.
type sasToken string

func (token sasToken) authorize(r *http.Request) error {
	r.URL.RawQuery = strings.TrimPrefix(r.URL.RawQuery+"&"+string(token), "&")
	return nil
}

// sharedKey is an account's access key.
type sharedKey struct {
	account string
	key     []byte
}

func newSharedKey(account, encoded string) (azureCredential, error) {
	if encoded == "" {
		return nil, errors.New("the account key is missing; set spark.hadoop.fs.azure.account.key")
	}
	key, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return nil, errors.New("the account key is not valid Base64")
	}
	return sharedKey{account: account, key: key}, nil
}

func (k sharedKey) authorize(r *http.Request) error {
	mac := hmac.New(sha256.New, k.key)
	mac.Write([]byte(k.stringToSign(r)))
	r.Header.Set("Authorization", "SharedKey "+k.account+":"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	return nil
}

// signedHeaders follow the method, Content-Encoding, Content-Language and Content-Length in the string to sign.
var signedHeaders = []string{
	"Content-MD5", "Content-Type", "Date", "If-Modified-Since", "If-Match", "If-None-Match", "If-Unmodified-Since", "Range",
}

// stringToSign returns the request in the form that Shared Key authorization defines.
func (k sharedKey) stringToSign(r *http.Request) string {
	length := ""
	if r.ContentLength > 0 {
		length = strconv.FormatInt(r.ContentLength, 10)
	}
	lines := []string{r.Method, "", "", length}
	for _, name := range signedHeaders {
		lines = append(lines, r.Header.Get(name))
	}
	for _, name := range slices.Sorted(maps.Keys(r.Header)) {
		if strings.HasPrefix(name, "X-Ms-") {
			lines = append(lines, strings.ToLower(name)+":"+r.Header.Get(name))
		}
	}

	lines = append(lines, "/"+k.account+r.URL.EscapedPath())
	query := r.URL.Query()
	for _, name := range slices.Sorted(maps.Keys(query)) {
		lines = append(lines, name+":"+query.Get(name))
	}
	return strings.Join(lines, "\n")
}
