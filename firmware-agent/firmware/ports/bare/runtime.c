// What C and the libraries need where there is no operating system.
#include "runtime.h"

#include <mbedtls/platform_util.h>
#include <string.h>
#include <unistd.h>

#include "board.h"
#include "messages.h"

// From sections.ld.
extern uint32_t bss_start[], bss_end[], stack_bottom[];
extern char heap_start[], heap_end[];

// The build overwrites the zeros with the SHA-256 of the image as it is with them.
static const volatile char hash[] =
    "PQLAB-HASH:0000000000000000000000000000000000000000000000000000000000000000";

void runtime_start(void) {
  for (uint32_t *word = bss_start; word < bss_end; word++) *word = 0;
  board_init();
  pqlab_serve();
}

void runtime_crash(uint32_t cause, uint32_t address) {
  pqlab_report_crash(cause, address);
  for (;;) continue;
}

const char *board_hash(void) { return (const char *)(uintptr_t)hash + strlen("PQLAB-HASH:"); }

uint32_t *board_stack_bottom(void) { return stack_bottom; }

void *sbrk(ptrdiff_t bytes) {
  static char *end = heap_start;
  if (bytes > heap_end - end) return (void *)-1;
  end += bytes;
  return end - bytes;
}

void _exit(int status) { fail("failed", "a library gave up with status %d", status); }

void mbedtls_platform_zeroize(void *bytes, size_t length) {
  if (length) memset(bytes, 0, length);
  __asm__ volatile("" : : "r"(bytes) : "memory");
}
