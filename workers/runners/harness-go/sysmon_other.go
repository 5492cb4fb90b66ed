//go:build !linux

package harness

func QuietSysmon() {}
