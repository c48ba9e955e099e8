package kinds

import (
	"context"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/sweep/resource"
)

var keyPair = aws.Declare(aws.Kind{
	Kind:        resource.Kind{Name: "key-pair", Label: "key pair", Class: resource.Template},
	Attribution: byTag,
	WaitsFor:    "The deletion of its machines and templates to be accepted",
	Reads:       []string{"ec2:DescribeKeyPairs"},
	Deletes:     []string{"ec2:DeleteKeyPair"},
	StackTypes:  []string{"AWS::EC2::KeyPair"}, ARNTypes: []string{"ec2:key-pair"},
	List: func(ctx context.Context, c client) (many, error) {
		out, err := c.EC2.DescribeKeyPairs(ctx, &ec2.DescribeKeyPairsInput{})
		if err != nil {
			return nil, err
		}
		return aws.Convert(out.KeyPairs, func(k types.KeyPairInfo) one {
			r := inEC2(k.KeyPairId, nil, k.Tags)
			r.Name, r.Created, r.Aliases = sdk.ToString(k.KeyName), sdk.ToTime(k.CreateTime), []resource.ID{c.Named("key-pair", k.KeyName)}
			return r
		}), nil
	},
	Delete: func(ctx context.Context, c client, r one) error {
		return errorOf(c.EC2.DeleteKeyPair(ctx, &ec2.DeleteKeyPairInput{KeyPairId: idOf(r)}))
	},
	Gone: []string{"InvalidKeyPair.NotFound"}, Tagger: ec2Tagger,
})
