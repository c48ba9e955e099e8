//go:build e2e

package lambda_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/aws/aws-sdk-go-v2/service/organizations"
	"github.com/cenkalti/backoff/v5"
	"sigs.k8s.io/yaml"

	"github.com/clustersweep/clustersweep/infra/aws"
)

// definition returns the template's state machine, as CloudFormation would fill it in.
func definition(t *testing.T) string {
	t.Helper()
	var template struct {
		Resources struct {
			StateMachine struct {
				Properties struct{ Definition json.RawMessage }
			}
		}
	}
	check(t, yaml.Unmarshal(must(os.ReadFile("../../template.yaml"))(t), &template))
	return strings.NewReplacer(
		"${Function}", "arn:aws:lambda:"+east+":"+homeAccount+":function:clustersweep", "${Bucket}", bucket, "${Partition}", "aws",
		`"ToleratedFailurePercentage":100`, `"ToleratedFailurePercentage":100.0`, // moto's grammar wants the point.
	).Replace(string(template.Resources.StateMachine.Properties.Definition))
}

type machineRequest struct {
	Name         string `json:"name,omitempty"`
	Definition   string `json:"definition,omitempty"`
	RoleARN      string `json:"roleArn,omitempty"`
	MachineARN   string `json:"stateMachineArn,omitempty"`
	ExecutionARN string `json:"executionArn,omitempty"`
	Input        string `json:"input,omitempty"`
}

type machineAnswer struct{ StateMachineArn, ExecutionArn, Status, Output, Error, Cause string }

// states calls Step Functions, whose SDK module the product has no other use for.
func (w *world) states(operation string, in machineRequest) (out machineAnswer) {
	w.t.Helper()
	check(w.t, json.Unmarshal(must(post(w.t, w.url, http.Header{
		"X-Amz-Target": {"AWSStepFunctions." + operation}, "Content-Type": {"application/x-amz-json-1.0"},
		"Authorization": {"AWS4-HMAC-SHA256 Credential=made-up/20260101/" + east + "/states/aws4_request"},
	}, must(json.Marshal(in))(w.t)))(w.t), &out))
	return out
}

// execute runs the template's state machine to its end. call stands for the Lambda service.
func (w *world) execute(input string, call func(event []byte) ([]byte, error)) (r reply) {
	t := w.t
	t.Helper()
	w.lambda.Store(new(http.HandlerFunc(func(to http.ResponseWriter, request *http.Request) {
		event, _ := io.ReadAll(request.Body)
		answer, err := call(event)
		if err != nil {
			answer = []byte(`{"errorType": "Runtime.ExitError", "errorMessage": "killed"}`)
		}
		if bytes.Contains(answer, []byte(`"errorType"`)) {
			to.Header().Set("X-Amz-Function-Error", "Unhandled")
		}
		_, _ = to.Write(answer)
	})))
	must(post(t, w.url+"/moto-api/config", http.Header{"Content-Type": {"application/json"}}, []byte(`{"stepfunctions": {"execute_state_machine": true}}`)))(t)
	machine := w.states("CreateStateMachine", machineRequest{Name: "clustersweep", Definition: definition(t), RoleARN: "arn:aws:iam::" + homeAccount + ":role/machine"})
	started := w.states("StartExecution", machineRequest{MachineARN: machine.StateMachineArn, Input: input})
	ended := must(backoff.Retry(t.Context(), func() (machineAnswer, error) {
		if now := w.states("DescribeExecution", machineRequest{ExecutionARN: started.ExecutionArn}); now.Status != "RUNNING" {
			return now, nil
		}
		return machineAnswer{}, errors.New("the execution did not end")
	}, backoff.WithBackOff(backoff.NewConstantBackOff(250*time.Millisecond)), backoff.WithMaxElapsedTime(3*time.Minute)))(t)
	if ended.Status != "SUCCEEDED" {
		t.Fatalf("the execution ended as %+v", ended)
	}
	check(t, json.Unmarshal([]byte(ended.Output), &r))
	return r
}

type member struct {
	id     string
	config sdk.Config
}

// role makes a cluster's role, and returns a test of whether it is still there.
func (m member) role(t *testing.T, cluster string) (exists func() bool) {
	t.Helper()
	api, name := iam.NewFromConfig(m.config), "nodes."+cluster
	must(api.CreateRole(t.Context(), &iam.CreateRoleInput{
		RoleName: &name, Tags: []types.Tag{{Key: new("kubernetes.io/cluster/" + cluster), Value: new("owned")}},
		AssumeRolePolicyDocument: new(`{"Statement": [{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "ec2.amazonaws.com"}}]}`),
	}))(t)
	return func() bool {
		_, err := api.GetRole(t.Context(), &iam.GetRoleInput{RoleName: &name})
		check(t, aws.Ignore(err, "NoSuchEntity"))
		return err == nil
	}
}

func TestStateMachineOverAnOrganisation(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	org := organizations.NewFromConfig(w.config)
	must(org.CreateOrganization(ctx, &organizations.CreateOrganizationInput{}))(t)
	root := must(org.ListRoots(ctx, &organizations.ListRootsInput{}))(t).Roots[0].Id
	unit := func(parent *string) *string {
		return must(org.CreateOrganizationalUnit(ctx, &organizations.CreateOrganizationalUnitInput{ParentId: parent, Name: new("unit")}))(t).OrganizationalUnit.Id
	}
	account := func(name string, parent *string) member {
		id := must(org.CreateAccount(ctx, &organizations.CreateAccountInput{AccountName: &name, Email: new(name + "@example.com")}))(t).CreateAccountStatus.AccountId
		must(org.MoveAccount(ctx, &organizations.MoveAccountInput{AccountId: id, SourceParentId: root, DestinationParentId: parent}))(t)
		return member{*id, aws.Assume(w.config, "arn:aws:iam::"+*id+":role/tester")}
	}
	swept := unit(root)
	first, nested, closed, outside := account("first", swept), account("nested", unit(swept)), account("closed", swept), account("outside", root)
	w.deniedAccount.Store(&closed.id)
	gone := []*cluster{deadCluster(t, first.config, east, "a"), deadCluster(t, first.config, west, "b"), deadCluster(t, nested.config, west, "c")}
	kept := []*cluster{
		deadCluster(t, nested.config, east, "c").withMachine(), deadCluster(t, closed.config, east, "d"),
		deadCluster(t, outside.config, east, "e"), deadCluster(t, w.config, east, "f"),
	}
	deadRole, liveRole := first.role(t, "a"), nested.role(t, "c")
	w.deploy().invoke(scheduled) // moto loads each service on first use, which would eat the short timeout.
	w.inbox(1)

	f := w.deploy("CLUSTERSWEEP_MODE=delete", "CLUSTERSWEEP_GRACE=0s", "CLUSTERSWEEP_ORGANIZATION="+*swept, shortTimeout)
	says(t, f.invoke(`{"cluster": "a"}`).ErrorMessage, `event field "account": missing`)
	says(t, f.invoke(`{"account": "`+outside.id+`"}`).ErrorMessage, `event field "account"`)

	w.holdSnapshots.Store(true)
	got := w.execute(scheduled, func(event []byte) ([]byte, error) {
		answer, err := f.send(event)
		if bytes.Contains(answer, []byte(`"again":true`)) {
			w.holdSnapshots.Store(false)
		}
		return answer, err
	})
	if got.Status != "failed" || got.Failures != 1 || got.Deleted != 13 || got.Pending != 0 || w.holdSnapshots.Load() {
		t.Errorf("the execution answered %+v; a call ran out of time: %v", got, !w.holdSnapshots.Load())
	}
	says(t, w.inbox(1), "over 3 accounts", "a ("+first.id+" us-east-1)", "b ("+first.id+" eu-west-1)", "c ("+nested.id+" eu-west-1)",
		closed.id+": sts:AssumeRole: access is denied")
	for _, c := range gone {
		c.want(0, 0)
		says(t, w.stored("reports/"+got.Run+"/report.json"), c.vpc)
	}
	if deadRole() || !liveRole() {
		t.Errorf("the dead cluster's role is there: %v; that of a name that lives in another region is: %v", deadRole(), liveRole())
	}
	for _, c := range kept {
		c.want(4, 0)
	}
}

func TestStateMachineGoesOnPastACrash(t *testing.T) {
	w := newWorld(t)
	swept, crashing := deadCluster(t, w.config, east, "dev"), deadCluster(t, w.config, west, "dev")
	other := deadCluster(t, w.config, east, "other")
	f := w.deploy("CLUSTERSWEEP_MODE=delete", "CLUSTERSWEEP_GRACE=0s")
	var crashes atomic.Int32
	got := w.execute(`{"cluster": "dev"}`, func(event []byte) ([]byte, error) {
		if bytes.Contains(event, []byte(west)) {
			crashes.Add(1)
			return nil, errors.New("killed")
		}
		return f.send(event)
	})
	if got.Status != "failed" || got.Deleted != 4 || got.Pending != 4 || crashes.Load() != 2 {
		t.Errorf("after %d crashes, the execution answered %+v", crashes.Load(), got)
	}
	says(t, w.inbox(1), "no last result for eu-west-1")
	swept.want(0, 0)
	crashing.want(4, 0)
	other.want(4, 0)
}
