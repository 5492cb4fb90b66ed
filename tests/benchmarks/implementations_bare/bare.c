// ML-KEM-768 in the plainest loop over liboqs, or with -DOPENSSL over OpenSSL. Like pqlab, it
// takes 16 keys in turn, and makes new keys ready for use only after the timed calls.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { KEYS = 16, PUBLIC = 1184, SECRET = 2400, CIPHERTEXT = 1088, SHARED = 32 };
static uint8_t pk[KEYS][PUBLIC], sk[KEYS][SECRET], ct[KEYS][CIPHERTEXT];
static uint8_t sent[KEYS][SHARED], received[KEYS][SHARED];
static bool objects;

#ifdef OPENSSL
#include <openssl/evp.h>

static const char NAME[] = "ML-KEM-768";
static EVP_PKEY_CTX *generator, *senders[KEYS], *receivers[KEYS];
static EVP_PKEY *made[KEYS];

static void set_up(void) {
  generator = EVP_PKEY_CTX_new_from_name(NULL, NAME, NULL);
  EVP_PKEY_keygen_init(generator);
}

static EVP_PKEY_CTX *context_for(EVP_PKEY *key, int init(EVP_PKEY_CTX *, const OSSL_PARAM *)) {
  EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, key, NULL);
  init(context, NULL);
  EVP_PKEY_free(key);
  return context;
}

static EVP_PKEY_CTX *sender(int k) {
  return context_for(EVP_PKEY_new_raw_public_key_ex(NULL, NAME, NULL, pk[k], PUBLIC),
                     EVP_PKEY_encapsulate_init);
}

static void keygen(int k) {
  EVP_PKEY_generate(generator, &made[k]);
  EVP_PKEY_get_raw_public_key(made[k], pk[k], &(size_t){PUBLIC});
  if (objects) return;
  EVP_PKEY_get_raw_private_key(made[k], sk[k], &(size_t){SECRET});
  EVP_PKEY_free(made[k]);
  made[k] = NULL;
}

static void forget(int k) {
  EVP_PKEY_free(made[k]);
  made[k] = NULL;
}

static void keep(int k) {
  if (!made[k]) return;
  EVP_PKEY_CTX_free(senders[k]);
  EVP_PKEY_CTX_free(receivers[k]);
  senders[k] = sender(k);
  receivers[k] = context_for(made[k], EVP_PKEY_decapsulate_init);
  made[k] = NULL;
}

static void encaps(int k) {
  EVP_PKEY_CTX *context = objects ? senders[k] : sender(k);
  EVP_PKEY_encapsulate(context, ct[k], &(size_t){CIPHERTEXT}, sent[k], &(size_t){SHARED});
  if (!objects) EVP_PKEY_CTX_free(context);
}

static void decaps(int k) {
  EVP_PKEY_CTX *context =
      objects ? receivers[k]
              : context_for(EVP_PKEY_new_raw_private_key_ex(NULL, NAME, NULL, sk[k], SECRET),
                            EVP_PKEY_decapsulate_init);
  EVP_PKEY_decapsulate(context, received[k], &(size_t){SHARED}, ct[k], CIPHERTEXT);
  if (!objects) EVP_PKEY_CTX_free(context);
}
#else
#include <oqs/oqs.h>

static OQS_KEM *kem;

// pqlab makes no system call for randomness either.
static void cheap_randomness(uint8_t *bytes, size_t length) {
  static uint64_t state = 1;
  while (length--) *bytes++ = (state = state * 6364136223846793005u + 1) >> 56;
}

static void set_up(void) {
  OQS_init();
  OQS_randombytes_custom_algorithm(cheap_randomness);
  kem = OQS_KEM_new("ML-KEM-768");
}

static void keygen(int k) { OQS_KEM_keypair(kem, pk[k], sk[k]); }
static void forget(int k) { (void)k; }
static void keep(int k) { (void)k; }
static void encaps(int k) { OQS_KEM_encaps(kem, ct[k], sent[k], pk[k]); }
static void decaps(int k) { OQS_KEM_decaps(kem, received[k], ct[k], sk[k]); }
#endif

static long now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1000000000L + t.tv_nsec;
}

int main(int count, char **arguments) {
  objects = !strcmp(arguments[count - 1], "object");
  set_up();
  for (int k = 0; k < KEYS; k++) keygen(k);
  bool ready = false;
  char name[16];
  static long times[4096];
  for (int calls, turn = 0; scanf("%15s %d", name, &calls) == 2;) {
    void (*operation)(int) = name[0] == 'k' ? keygen : name[0] == 'e' ? encaps : decaps;
    if (operation != keygen && !ready)
      for (int k = 0; k < KEYS; k++) keep(k), encaps(k);
    ready = operation != keygen;
    for (int n = 0; n < calls; n++) {
      int k = turn++ % KEYS;
      if (operation == keygen) forget(k);
      long start = now();
      operation(k);
      times[n] = now() - start;
      if (operation == decaps && memcmp(sent[k], received[k], SHARED)) return 1;
    }
    for (int n = 0; n < calls; n++) printf("%ld ", times[n]);
    puts("");
    fflush(stdout);
  }
}
