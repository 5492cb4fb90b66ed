// Start-up and traps, for the ESP32-C3 and QEMU's board.
  .section .entry, "ax"
  .global _start
_start:
  csrci mstatus, 8
  la sp, stack_top
  la tp, tls_start
  la t0, vectors + 1  // the ESP32-C3 has only the vectored mode
  csrw mtvec, t0
  j runtime_start

  .text
// The interrupt may be taken before or after the wfi. Either way `trap` resumes at `awake`.
  .global board_halt
board_halt:
  csrsi mstatus, 8
1:
  wfi
  j 1b
awake:
  ret

trap:
  csrr a0, mcause
  bgez a0, crash
  li t0, 0x80  // MPIE: interrupts stay off after the return
  csrc mstatus, t0
  la t0, awake
  csrw mepc, t0
  mret
crash:
  csrr a1, mepc
  la sp, stack_top
  j runtime_crash

  .section .text.vectors, "ax"
  .balign 256
  .option norvc
  .option norelax
vectors:
  .rept 32
  j trap
  .endr
