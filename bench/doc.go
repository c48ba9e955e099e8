// Package bench times the real binary on accounts that a loopback server makes up. Run it with `make bench`.
package bench
