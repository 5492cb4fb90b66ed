// 64-bit division, which this compiler's libgcc lacks. No measured code uses it.
#include <stdint.h>

uint64_t __udivdi3(uint64_t dividend, uint64_t divisor);
uint64_t __umoddi3(uint64_t dividend, uint64_t divisor);

uint64_t __udivdi3(uint64_t dividend, uint64_t divisor) {
  if (divisor == 1) return dividend;
  uint64_t quotient = 0, bit = 1;
  for (; divisor < dividend && !(divisor >> 63); divisor <<= 1) bit <<= 1;
  for (; bit; bit >>= 1, divisor >>= 1) {
    if (dividend >= divisor) {
      dividend -= divisor;
      quotient |= bit;
    }
  }
  return quotient;
}

uint64_t __umoddi3(uint64_t dividend, uint64_t divisor) {
  return dividend - __udivdi3(dividend, divisor) * divisor;
}
