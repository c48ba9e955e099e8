package lambda

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/aws-sdk-go-v2/service/sns"

	"github.com/clustersweep/clustersweep/infra/sim"
)

const (
	east = "us-east-1"
	west = "eu-west-1"
)

// stack is a deployment in a simulated account, with its bucket and topic in memory.
type stack struct {
	*sim.Account
	t       *testing.T
	env     map[string]string
	timeout time.Duration
	logs    bytes.Buffer
	log     *slog.Logger

	mu         sync.Mutex
	objects    map[string][]byte
	unwritable string // a prefix of keys
	messages   []*sns.PublishInput
}

// newStack takes settings as "MODE=delete".
func newStack(t *testing.T, settings ...string) *stack {
	t.Helper()
	s := &stack{Account: sim.New(sim.Options{Seed: 1}), t: t, env: environment(settings...), timeout: 15 * time.Minute, objects: map[string][]byte{}}
	s.log = slog.New(slog.NewJSONHandler(&s.logs, nil))
	s.Region(west)
	return s
}

func environment(settings ...string) map[string]string {
	env := map[string]string{}
	for _, setting := range append([]string{"BUCKET=bucket", "TOPIC=topic"}, settings...) {
		name, value, _ := strings.Cut(setting, "=")
		env["CLUSTERSWEEP_"+name] = value
	}
	return env
}

// leftovers adds a dead cluster, and returns its VPC and a volume.
func (s *stack) leftovers(region, name string) (vpc, volume string) {
	g := s.Region(region)
	dead := g.Kops(name, g.Network(sim.KopsTags(name)), sim.Remains)
	return dead.Network.VPC, dead.ClaimVolume("data", 100)
}

func (s *stack) try(event string) (*reply, error) {
	deployed, err := readSettings(func(name string) string { return s.env[name] })
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(s.t.Context(), s.timeout)
	defer cancel()
	h := &handler{deployed: deployed, home: s.Config(east), bucket: bucket{"bucket", s}, topic: s, log: s.log}
	answer, err := h.handle(ctx, json.RawMessage(event))
	return answer, errors.Join(err, ctx.Err())
}

func (s *stack) call(event string) *reply {
	s.t.Helper()
	answer, err := s.try(event)
	if err != nil {
		s.t.Fatalf("%s: %v", event, err)
	}
	return answer
}

func sweepEvent(j job) string {
	text, _ := json.Marshal(j) // It holds only strings.
	return `{"step": "sweep", "job": ` + string(text) + `}`
}

func (s *stack) begin() job {
	return job{Run: s.call(`{"step": "begin", "event": {}}`).Run, Account: sim.AccountID}
}

func (s *stack) finish(id runID) *reply {
	return s.call(`{"step": "finish", "run": "` + string(id) + `"}`)
}

// untilDone calls for a job as the state machine does, and for those that it hands out.
func (s *stack) untilDone(j job) (calls int) {
	for again := true; again; calls++ {
		answer := s.call(sweepEvent(j))
		for _, region := range answer.Regions {
			calls += s.untilDone(region.Job)
		}
		again = answer.Again
	}
	return calls
}

// onlyMessage returns the one message sent since it was last called, which must say each of the texts.
func (s *stack) onlyMessage(texts ...string) string {
	s.t.Helper()
	if len(s.messages) != 1 {
		s.t.Fatalf("%d messages were sent, want 1", len(s.messages))
	}
	message := *s.messages[0].Subject + "\n" + *s.messages[0].Message
	s.messages = nil
	s.t.Log(message)
	for _, text := range texts {
		if !strings.Contains(message, text) {
			s.t.Errorf("the message does not say %q", text)
		}
	}
	return message
}

func (s *stack) Publish(_ context.Context, in *sns.PublishInput, _ ...func(*sns.Options)) (*sns.PublishOutput, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.messages = append(s.messages, in)
	return &sns.PublishOutput{}, nil
}

func (s *stack) PutObject(ctx context.Context, in *s3.PutObjectInput, _ ...func(*s3.Options)) (_ *s3.PutObjectOutput, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.unwritable != "" && strings.HasPrefix(*in.Key, s.unwritable) {
		return nil, errors.New("AccessDenied")
	}
	s.objects[*in.Key], err = io.ReadAll(in.Body)
	return &s3.PutObjectOutput{}, errors.Join(err, ctx.Err())
}

func (s *stack) GetObject(_ context.Context, in *s3.GetObjectInput, _ ...func(*s3.Options)) (*s3.GetObjectOutput, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	body, ok := s.objects[*in.Key]
	if !ok {
		return nil, &types.NoSuchKey{}
	}
	return &s3.GetObjectOutput{Body: io.NopCloser(bytes.NewReader(body))}, nil
}

func (s *stack) ListObjectsV2(_ context.Context, in *s3.ListObjectsV2Input, _ ...func(*s3.Options)) (*s3.ListObjectsV2Output, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	out := &s3.ListObjectsV2Output{}
	for _, key := range slices.Sorted(maps.Keys(s.objects)) {
		if strings.HasPrefix(key, *in.Prefix) {
			out.Contents = append(out.Contents, types.Object{Key: &key})
		}
	}
	return out, nil
}
