package kinds

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"

	"github.com/clustersweep/clustersweep/sweep/resource"
)

// bornAt sets the creation time, which is also what tells the resource from a later one of its name.
func bornAt(r one, created *time.Time) {
	r.Created, r.Identity = sdk.ToTime(created), identityAt(created)
}

// identityAt does not look like a date, so that nothing that reformats a saved plan rewrites it.
func identityAt(created *time.Time) string {
	return fmt.Sprintf("born-%d", sdk.ToTime(created).UnixMilli())
}

// identityOf returns the identity that r's name has among what was just listed. If the name is gone, the
// deletion may as well go ahead and find that out.
func identityOf(found many, r one) string {
	if len(found) == 0 {
		return r.Identity
	}
	return found[0].Identity
}

// identifyBy makes an Identify of a function that fills a resource in.
func identifyBy(describe func(context.Context, client, one) error) func(context.Context, client, one) (string, error) {
	return func(ctx context.Context, c client, r one) (string, error) {
		now := &resource.Resource{ID: r.ID, Name: r.Name, Handle: r.Handle, Scope: r.Scope}
		err := describe(ctx, c, now)
		return now.Identity, err
	}
}

// fingerprint is the identity of something that has no other than its contents.
func fingerprint[Contents any](contents Contents) string {
	data, _ := json.Marshal(contents) // Tags and record sets are plain data.
	return fmt.Sprintf("%.12x", sha256.Sum256(data))
}
