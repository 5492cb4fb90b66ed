// With the linker's --wrap: spins for PERCENT of the time that an operation of
// ML-KEM-768 took.
#include <oqs/oqs.h>
#include <time.h>

static int64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static OQS_STATUS linger(int64_t start, OQS_STATUS status) {
  int64_t end = now();
  while (now() - end < (end - start) * PERCENT / 100) {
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
