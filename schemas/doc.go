// Package schemas holds the JSON Schemas of the policy file, the saved plan, the report and the audit record.
// Its tests generate them from the Go types, and fail when they are stale.
package schemas

//go:generate go test -run TestSchemasAreFresh -update
