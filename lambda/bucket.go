package lambda

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/clustersweep/clustersweep/infra/aws"
)

type objectStore interface {
	s3.ListObjectsV2APIClient
	PutObject(context.Context, *s3.PutObjectInput, ...func(*s3.Options)) (*s3.PutObjectOutput, error)
	GetObject(context.Context, *s3.GetObjectInput, ...func(*s3.Options)) (*s3.GetObjectOutput, error)
}

// bucket is the stack's own: reports, audit records, and what the state machine's steps hand to each other.
type bucket struct {
	name  string
	store objectStore
}

func (b bucket) url(key string) string { return "s3://" + b.name + "/" + key }

func (b bucket) failure(key string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", b.url(key), err)
}

func (b bucket) put(ctx context.Context, key string, body []byte) error {
	_, err := b.store.PutObject(ctx, &s3.PutObjectInput{Bucket: &b.name, Key: &key, Body: bytes.NewReader(body)})
	return b.failure(key, err)
}

// keys returns those under the prefix, in order.
func (b bucket) keys(ctx context.Context, prefix string) ([]string, error) {
	pages := s3.NewListObjectsV2Paginator(b.store, &s3.ListObjectsV2Input{Bucket: &b.name, Prefix: &prefix})
	objects, err := aws.Items(ctx, pages, func(p *s3.ListObjectsV2Output) []types.Object { return p.Contents })
	return aws.Map(objects, func(o types.Object) string { return *o.Key }), b.failure(prefix, err)
}

func save[T any](ctx context.Context, b bucket, key string, value T) error {
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return b.put(ctx, key, body)
}

func load[T any](ctx context.Context, b bucket, key string) (value T, err error) {
	out, err := b.store.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.name, Key: &key})
	if err == nil {
		err = errors.Join(json.NewDecoder(out.Body).Decode(&value), out.Body.Close())
	}
	return value, b.failure(key, err)
}
