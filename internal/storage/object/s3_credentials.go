package object

import (
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
)

// chooseS3Credentials returns the credentials that Hadoop's settings call for. If they rest on the machine's keys, rotating caches those.
func chooseS3Credentials(base aws.Config, setting lookup) (chosen aws.CredentialsProvider, rotating *aws.CredentialsCache, err error) {
	providers := setting("aws.credentials.provider")
	if strings.Contains(providers, "Anonymous") && !strings.Contains(providers, ",") {
		return aws.AnonymousCredentials{}, nil, nil
	}

	usesSettings, usesMachine := credentialSources(providers)
	var keys *aws.CredentialsCache
	switch id := setting("access.key"); {
	case id != "" && usesSettings:
		keys = cacheCredentials(credentials.NewStaticCredentialsProvider(id, setting("secret.key"), setting("session.token")))
	case usesMachine || os.Getenv("AWS_ACCESS_KEY_ID") != "": // Spark copies the environment's keys into the settings.
		keys = cacheCredentials(machineCredentials(base.Region))
		rotating = keys
	default:
		return nil, nil, errors.New("the provider in fs.s3a.aws.credentials.provider needs fs.s3a.access.key and secret.key; " +
			"set them, or remove the provider")
	}
	if !strings.Contains(providers, "AssumedRole") {
		return keys, rotating, nil
	}

	base.Credentials = keys
	role := stscreds.NewAssumeRoleProvider(sts.NewFromConfig(base), setting("assumed.role.arn"))
	return cacheCredentials(role), rotating, nil
}

// credentialSources says whether a list of Hadoop's providers uses the keys in the settings, and whether it uses the machine's.
func credentialSources(providers string) (usesSettings, usesMachine bool) {
	if providers == "" || strings.Contains(providers, "AssumedRole") {
		return true, true
	}
	for provider := range strings.SplitSeq(providers, ",") {
		if strings.Contains(provider, "SimpleAWSCredentials") || strings.Contains(provider, "TemporaryAWSCredentials") {
			usesSettings = true
		} else {
			usesMachine = true
		}
	}
	return usesSettings, usesMachine
}

// keysLifetime is how long keys without an expiry of their own are used before they are looked up again.
const keysLifetime = 5 * time.Minute

// machineCredentials finds the credentials that the AWS CLI would. It loads the configuration each time, because the SDK reads its
// files only once, and other programs rotate the keys in them.
func machineCredentials(region string) aws.CredentialsProviderFunc {
	return func(ctx context.Context) (aws.Credentials, error) {
		loaded, err := config.LoadDefaultConfig(ctx, config.WithRegion(region))
		if err != nil {
			return aws.Credentials{}, err
		}
		found, err := loaded.Credentials.Retrieve(ctx)
		if !found.CanExpire {
			found.CanExpire = true
			found.Expires = time.Now().Add(keysLifetime)
		}
		return found, err
	}
}

// cacheCredentials also turns the provider's errors into a credentialsError.
func cacheCredentials(provider aws.CredentialsProvider) *aws.CredentialsCache {
	return aws.NewCredentialsCache(aws.CredentialsProviderFunc(func(ctx context.Context) (aws.Credentials, error) {
		found, err := provider.Retrieve(ctx)
		if inner, ok := errors.AsType[credentialsError](err); ok {
			return found, inner // A role was to be assumed with keys that are missing.
		}
		if err != nil {
			return found, credentialsError(err.Error())
		}
		return found, nil
	}))
}

// credentialsError holds only the text of its cause, or a missing file of credentials would pass for a missing object.
type credentialsError string

func (cause credentialsError) Error() string {
	return "cannot get AWS credentials; set spark.hadoop.fs.s3a.access.key and secret.key, or configure the AWS CLI: " + string(cause)
}
