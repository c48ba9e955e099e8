package teardown

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"golang.org/x/oauth2"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/transport"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

// ErrKubeconfig is wrapped by the error for a kubeconfig that is missing or cannot be used.
var ErrKubeconfig = errors.New("no usable kubeconfig")

// Access is the way to a cluster's API server, and what EKS says of the cluster if it knows it.
type Access struct {
	Config   *rest.Config
	Endpoint string
	// Protection is what forbids deleting the EKS cluster, and so emptying it too.
	Protection string
}

// Access needs no kubeconfig for EKS, so the current context, which may be any cluster's, is not even
// tried there unless it is asked for.
func (c *Cloud) Access(ctx context.Context, kubeconfig, kubeContext string) (access Access, err error) {
	// A listing, since a policy may allow DescribeCluster only on clusters that exist.
	inv, err := c.list(ctx, "eks-cluster")
	if err != nil {
		return access, err
	}
	plane := &types.Cluster{}
	if slices.ContainsFunc(inv.Resources, func(r *resource.Resource) bool { return r.Name == c.Cluster }) {
		described, err := c.AWS.In(c.Region).EKS.DescribeCluster(ctx, &eks.DescribeClusterInput{Name: &c.Cluster})
		if err != nil {
			return access, aws.Explain(err)
		}
		plane = described.Cluster
	}
	if tag, ok := c.Rules.Protecting(resource.TagsFromMap(plane.Tags)); ok {
		access.Protection = "the tag " + tag.Key
	} else if sdk.ToBool(plane.DeletionProtection) {
		access.Protection = "deletion protection"
	}
	access.Endpoint = sdk.ToString(plane.Endpoint)
	if access.Endpoint == "" || plane.CertificateAuthority == nil || kubeconfig != "" || kubeContext != "" {
		access.Config, err = c.load(kubeconfig, kubeContext)
		return access, err
	}
	access.Config = &rest.Config{Host: access.Endpoint, WrapTransport: transport.TokenSourceWrapTransport(oauth2.ReuseTokenSource(nil, tokens{c}))}
	access.Config.CAData, err = base64.StdEncoding.DecodeString(sdk.ToString(plane.CertificateAuthority.Data))
	return access, err
}

// load reads a kubeconfig as kubectl does, but never falls back on localhost or on the cluster that we run in.
func (c *Cloud) load(kubeconfig, kubeContext string) (config *rest.Config, err error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = kubeconfig, nil
	loaded, err := rules.Load()
	if err == nil {
		config, err = clientcmd.NewNonInteractiveClientConfig(*loaded, kubeContext, &clientcmd.ConfigOverrides{}, rules).ClientConfig()
	}
	if clientcmd.IsEmptyConfig(err) {
		err = fmt.Errorf("it names no cluster; unless %q is an EKS cluster in %s, give --kubeconfig and --context", c.Cluster, c.Region)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrKubeconfig, err)
	}
	return config, nil
}

// tokens makes what EKS takes for a bearer token: a signed request to STS, which EKS sends to learn who we are.
type tokens struct{ *Cloud }

// tokenLife is short because the credentials may expire long before EKS's 15 minutes, and signing needs no call.
const tokenLife = time.Minute

func (t tokens) Token() (*oauth2.Token, error) {
	// The run's context may have ended when its last writes, which restore the webhooks, need a token.
	signed, err := sts.NewPresignClient(t.AWS.In(t.Region).STS).PresignGetCallerIdentity(context.Background(), &sts.GetCallerIdentityInput{},
		sts.WithPresignClientFromClientOptions(func(o *sts.Options) {
			// These replace the rate limits, as nothing is sent.
			o.APIOptions = []func(*middleware.Stack) error{
				smithyhttp.SetHeaderValue("x-k8s-aws-id", t.Cluster), smithyhttp.SetHeaderValue("X-Amz-Expires", "60"),
			}
		}))
	if err != nil {
		return nil, aws.Explain(err)
	}
	return &oauth2.Token{AccessToken: "k8s-aws-v1." + base64.RawURLEncoding.EncodeToString([]byte(signed.URL)), Expiry: time.Now().Add(tokenLife)}, nil
}
