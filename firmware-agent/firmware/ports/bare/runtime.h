// Between a chip's start-up code and the rest of a bare-metal image.
#pragma once

#include <stdint.h>

// Start-up code calls these, with a fresh stack.
_Noreturn void runtime_start(void);
_Noreturn void runtime_crash(uint32_t cause, uint32_t address);

// A port provides these. The second halts the processor until an interrupt is raised, and leaves
// interrupts off again.
void board_init(void);
void board_halt(void);

#define REGISTER(address) (*(volatile uint32_t *)(address))
