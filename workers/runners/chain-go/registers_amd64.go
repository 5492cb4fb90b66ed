package main

import "golang.org/x/sys/cpu"

// leaveAVX clears the upper halves of the vector registers, which circl's AVX2 code leaves in use.
// On some CPUs the SHA-256 of a link would otherwise take longer than verifying its signature.
func leaveAVX() {
	if cpu.X86.HasAVX {
		vzeroupper()
	}
}

func vzeroupper()
