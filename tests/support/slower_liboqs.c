// With the linker's --wrap: makes each operation of ML-KEM-768 take PERCENT longer, by spinning.
#include <oqs/oqs.h>
#include <time.h>

static int64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static OQS_STATUS linger(int64_t start, OQS_STATUS status) {
  int64_t end = now(), reading = now() - end;
  // The readings of the clock around the spin are part of the delay: two, and half of the last.
  int64_t until = end + (end - start) * PERCENT / 100 - reading * 5 / 2;
  while (now() < until) {
  }
  return status;
}

#define SLOWER(operation, parameters, arguments)                           \
  OQS_STATUS __real_OQS_KEM_ml_kem_768_##operation parameters;             \
  OQS_STATUS __wrap_OQS_KEM_ml_kem_768_##operation parameters {            \
    int64_t start = now();                                                 \
    return linger(start, __real_OQS_KEM_ml_kem_768_##operation arguments); \
  }

SLOWER(keypair, (uint8_t * pk, uint8_t *sk), (pk, sk))
SLOWER(encaps, (uint8_t * ct, uint8_t *ss, const uint8_t *pk), (ct, ss, pk))
SLOWER(decaps, (uint8_t * ss, const uint8_t *ct, const uint8_t *sk), (ss, ct, sk))
