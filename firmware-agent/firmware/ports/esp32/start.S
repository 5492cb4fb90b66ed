// Start-up and exceptions. The image uses the call0 convention, so register windows stay off.
#define INTERRUPTS_OFF 15  // as PS: level 15, kernel mode, no windows
#define LEVEL_1_INTERRUPT 4

  .section .entry, "ax"
  .begin no-transform
vectors:
  .irp offset, 0x180, 0x1c0, 0x200, 0x240, 0x280, 0x2c0, 0x300, 0x340, 0x3c0
  .org \offset
  j trap
  .endr
  .org 0x400
  .end no-transform

  .section .entry.code, "ax"
  .literal_position
  .align 4
  .global _start
_start:
  movi a2, INTERRUPTS_OFF
  wsr.ps a2
  rsync
  movi a2, vectors
  wsr.vecbase a2
  movi a1, stack_top
  call0 runtime_start

  .align 4
  .global board_halt
board_halt:
  waiti 0
  j board_halt

// The only interrupt is board_halt's, so this returns to its caller.
trap:
  rsr.exccause a2
  rsr.epc1 a3
  movi a4, INTERRUPTS_OFF
  wsr.ps a4
  rsync
  bnei a2, LEVEL_1_INTERRUPT, crash
  ret
crash:
  movi a1, stack_top
  call0 runtime_crash
