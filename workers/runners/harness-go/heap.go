package harness

import (
	"runtime"
	"runtime/debug"
)

// Never touched, so it takes no memory.
var ballast []byte

// WarmHeap keeps page faults out of the timer, where they would add a tenth to a key generation.
//
// A program that keeps busy uses the same 4 MB of heap again and again. Ours is new, and is collected
// after every slice, whereupon Go returns to the system all free pages beyond a tenth of what is live.
// The ballast makes that tenth 4 MB.
func WarmHeap() {
	ballast = make([]byte, 40<<20)
	debug.SetGCPercent(10) // a collection is still due after 4 MB
	pages := make([]byte, 2<<20)
	for offset := 0; offset < len(pages); offset += 4096 {
		pages[offset] = 1
	}
	runtime.GC()
}
