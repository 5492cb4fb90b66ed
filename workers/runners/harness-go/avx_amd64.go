package harness

import "golang.org/x/sys/cpu"

// LeaveAVX clears the upper halves of the vector registers, which circl's AVX2 code leaves in use.
// On some CPUs a SHA-256 that follows would otherwise take longer than verifying a signature.
func LeaveAVX() {
	if cpu.X86.HasAVX {
		vzeroupper()
	}
}

func vzeroupper()
