//go:build !amd64

package harness

func LeaveAVX() {}
