//go:build e2e

package lambda_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sns"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"github.com/clustersweep/clustersweep/e2e/harness"
)

const (
	east        = harness.Region
	west        = "eu-west-1"
	bucket      = "reports"
	homeAccount = "123456789012" // moto's default, and the only one in which its Step Functions can read S3
)

// world is a moto server with the stack's bucket and topic, behind a door that adds what moto lacks: slow
// snapshots, a role that cannot be assumed, and a Lambda service that runs our function.
type world struct {
	t      *testing.T
	url    string
	config aws.Config
	topic  string
	queue  *string

	holdSnapshots atomic.Bool
	deniedAccount atomic.Pointer[string]
	lambda        atomic.Pointer[http.HandlerFunc]
}

func newWorld(t *testing.T) *world {
	t.Helper()
	w := &world{t: t}
	door := httptest.NewUnstartedServer(nil)
	t.Cleanup(door.Close)
	w.url = "http://" + door.Listener.Addr().String()
	t.Setenv("MOTO_PORT", must(url.Parse(w.url))(t).Port()) // where its Step Functions sends its calls
	moto := must(harness.StartMoto())(t)
	t.Cleanup(moto.Stop)
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(moto.URL))(t))
	proxy.ModifyResponse = w.slowSnapshots
	door.Config.Handler = w.door(proxy)
	door.Start()

	ctx := t.Context()
	w.config = aws.Config{Region: east, BaseEndpoint: &moto.URL, Credentials: credentials.NewStaticCredentialsProvider("made-up", "made-up", "")}
	must(w.s3().CreateBucket(ctx, &s3.CreateBucketInput{Bucket: new(bucket)}))(t)
	topics := sns.NewFromConfig(w.config)
	w.topic = *must(topics.CreateTopic(ctx, &sns.CreateTopicInput{Name: new("news")}))(t).TopicArn
	w.queue = must(sqs.NewFromConfig(w.config).CreateQueue(ctx, &sqs.CreateQueueInput{QueueName: new("inbox")}))(t).QueueUrl
	must(topics.Subscribe(ctx, &sns.SubscribeInput{TopicArn: &w.topic, Protocol: new("sqs"), Endpoint: new("arn:aws:sqs:" + east + ":" + homeAccount + ":inbox")}))(t)
	return w
}

func (w *world) door(moto http.Handler) http.HandlerFunc {
	return func(to http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		denied := w.deniedAccount.Load()
		switch {
		case strings.HasSuffix(r.URL.Path, "/invocations"):
			(*w.lambda.Load())(to, r)
		case denied != nil && bytes.Contains(body, []byte("Action=AssumeRole")) && bytes.Contains(body, []byte(*denied)):
			http.Error(to, "<ErrorResponse><Error><Code>AccessDenied</Code></Error></ErrorResponse>", http.StatusForbidden)
		default:
			moto.ServeHTTP(to, r)
		}
	}
}

func (w *world) slowSnapshots(response *http.Response) error {
	if !w.holdSnapshots.Load() {
		return nil
	}
	body, err := io.ReadAll(response.Body)
	body = bytes.ReplaceAll(body, []byte("<status>completed</status>"), []byte("<status>pending</status>"))
	response.Body = io.NopCloser(bytes.NewReader(body))
	response.Header.Set("Content-Length", strconv.Itoa(len(body)))
	return err
}

func (w *world) s3() *s3.Client {
	return s3.NewFromConfig(w.config, func(o *s3.Options) { o.UsePathStyle = true })
}

// deploy starts the function, with settings such as "CLUSTERSWEEP_MODE=delete".
func (w *world) deploy(settings ...string) *function {
	return startFunction(w.t, append([]string{
		"HOME=" + w.t.TempDir(), "AWS_EC2_METADATA_DISABLED=true", "AWS_ENDPOINT_URL=" + w.url, "AWS_REGION=" + east,
		"AWS_ACCESS_KEY_ID=made-up", "AWS_SECRET_ACCESS_KEY=made-up", "AWS_LAMBDA_FUNCTION_MEMORY_SIZE=128",
		"CLUSTERSWEEP_BUCKET=" + bucket, "CLUSTERSWEEP_TOPIC=" + w.topic, "CLUSTERSWEEP_REGIONS=" + east + "," + west,
		"CLUSTERSWEEP_POLICY_TEXT=skipKinds: [" + strings.Join(harness.Unanswered, ", ") + "]",
	}, settings...))
}

// shortTimeout leaves a call ten seconds of work.
const shortTimeout = "AWS_LAMBDA_FUNCTION_TIMEOUT=20"

// inbox takes the messages that the topic has sent, and returns them as one text.
func (w *world) inbox(want int) (text string) {
	w.t.Helper()
	queues := sqs.NewFromConfig(w.config)
	received := must(queues.ReceiveMessage(w.t.Context(), &sqs.ReceiveMessageInput{QueueUrl: w.queue, MaxNumberOfMessages: 10, VisibilityTimeout: 3600}))(w.t)
	for _, m := range received.Messages {
		var notification struct{ Subject, Message string }
		check(w.t, json.Unmarshal([]byte(*m.Body), &notification))
		text += notification.Subject + "\n" + notification.Message
	}
	if w.t.Log(text); len(received.Messages) != want {
		w.t.Errorf("%d messages came, want %d", len(received.Messages), want)
	}
	return text
}

// stored returns the text of all that the bucket holds under the prefix.
func (w *world) stored(prefix string) (text string) {
	ctx := w.t.Context()
	for _, object := range must(w.s3().ListObjectsV2(ctx, &s3.ListObjectsV2Input{Bucket: new(bucket), Prefix: &prefix}))(w.t).Contents {
		body := must(w.s3().GetObject(ctx, &s3.GetObjectInput{Bucket: new(bucket), Key: object.Key}))(w.t).Body
		text += string(must(io.ReadAll(body))(w.t))
		check(w.t, body.Close())
	}
	return text
}

// cluster is a kops cluster's VPC, subnet, security group and volume.
type cluster struct {
	t                          *testing.T
	api                        *ec2.Client
	name                       string
	vpc, subnet, group, volume string
}

func deadCluster(t *testing.T, config aws.Config, region, name string) *cluster {
	t.Helper()
	config.Region = region
	c, ctx := &cluster{t: t, api: ec2.NewFromConfig(config), name: name}, t.Context()
	c.vpc = *must(c.api.CreateVpc(ctx, &ec2.CreateVpcInput{CidrBlock: new("10.0.0.0/16")}))(t).Vpc.VpcId
	c.subnet = *must(c.api.CreateSubnet(ctx, &ec2.CreateSubnetInput{VpcId: &c.vpc, CidrBlock: new("10.0.1.0/24")}))(t).Subnet.SubnetId
	c.group = *must(c.api.CreateSecurityGroup(ctx, &ec2.CreateSecurityGroupInput{VpcId: &c.vpc, GroupName: &name, Description: &name}))(t).GroupId
	c.volume = *must(c.api.CreateVolume(ctx, &ec2.CreateVolumeInput{AvailabilityZone: new(region + "a"), Size: aws.Int32(100), VolumeType: "gp3"}))(t).VolumeId
	c.claim(c.vpc, c.subnet, c.group, c.volume)
	return c
}

func (c *cluster) claim(ids ...string) {
	must(c.api.CreateTags(c.t.Context(), &ec2.CreateTagsInput{Resources: ids, Tags: []types.Tag{
		{Key: new("KubernetesCluster"), Value: &c.name}, {Key: new("kubernetes.io/cluster/" + c.name), Value: new("owned")},
	}}))(c.t)
}

func (c *cluster) withMachine() *cluster {
	launched := must(c.api.RunInstances(c.t.Context(), &ec2.RunInstancesInput{
		ImageId: new("ami-12345678"), SubnetId: &c.subnet, MinCount: aws.Int32(1), MaxCount: aws.Int32(1),
	}))(c.t)
	c.claim(*launched.Instances[0].InstanceId)
	return c
}

// want checks how many of the four resources are left, and how many of those are marked.
func (c *cluster) want(left, marked int) {
	c.t.Helper()
	ctx, tags := c.t.Context(), map[string][]types.Tag{}
	for _, vpc := range must(c.api.DescribeVpcs(ctx, &ec2.DescribeVpcsInput{}))(c.t).Vpcs {
		tags[*vpc.VpcId] = vpc.Tags
	}
	for _, subnet := range must(c.api.DescribeSubnets(ctx, &ec2.DescribeSubnetsInput{}))(c.t).Subnets {
		tags[*subnet.SubnetId] = subnet.Tags
	}
	for _, group := range must(c.api.DescribeSecurityGroups(ctx, &ec2.DescribeSecurityGroupsInput{}))(c.t).SecurityGroups {
		tags[*group.GroupId] = group.Tags
	}
	for _, volume := range must(c.api.DescribeVolumes(ctx, &ec2.DescribeVolumesInput{}))(c.t).Volumes {
		tags[*volume.VolumeId] = volume.Tags
	}
	var gotLeft, gotMarked int
	for _, id := range []string{c.vpc, c.subnet, c.group, c.volume} {
		if _, there := tags[id]; there {
			gotLeft++
		}
		if slices.ContainsFunc(tags[id], func(tag types.Tag) bool { return *tag.Key == "clustersweep/marked-at" }) {
			gotMarked++
		}
	}
	if gotLeft != left || gotMarked != marked {
		c.t.Errorf("%s has %d resources left and %d marked, want %d and %d", c.name, gotLeft, gotMarked, left, marked)
	}
}

func (c *cluster) snapshots() int {
	return len(must(c.api.DescribeSnapshots(c.t.Context(), &ec2.DescribeSnapshotsInput{
		Filters: []types.Filter{{Name: new("volume-id"), Values: []string{c.volume}}},
	}))(c.t).Snapshots)
}
