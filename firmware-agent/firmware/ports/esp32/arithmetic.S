// The compiler is the ESP8266's, whose libgcc leaves these to that chip's ROM. The ESP32 has
// instructions for them, which that assembler does not know.
#define MULUH 0xa
#define QUOU 0xc
#define QUOS 0xd
#define REMU 0xe
#define REMS 0xf

  .macro lx6 operation, result, left, right
  .byte \right << 4, \result << 4 | \left, \operation << 4 | 2
  .endm

  .macro function name
  .align 4
  .global \name
\name:
  .endm

  .text
function __udivsi3
  lx6 QUOU, 2, 2, 3
  ret
function __divsi3
  lx6 QUOS, 2, 2, 3
  ret
function __umodsi3
  lx6 REMU, 2, 2, 3
  ret
function __modsi3
  lx6 REMS, 2, 2, 3
  ret

function __umulsidi3
  lx6 MULUH, 4, 2, 3
  mull a2, a2, a3
  mov a3, a4
  ret

function __muldi3
  mull a3, a3, a4
  mull a5, a5, a2
  add a3, a3, a5
  lx6 MULUH, 5, 2, 4
  add a3, a3, a5
  mull a2, a2, a4
  ret
