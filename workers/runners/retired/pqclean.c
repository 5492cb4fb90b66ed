// NewHope and ThreeBears, from PQClean.
#include "babybear/clean/api.h"
#include "mamabear/clean/api.h"
#include "newhope1024cca/clean/api.h"
#include "newhope512cca/clean/api.h"
#include "papabear/clean/api.h"
#include "retired.h"

// From each scheme's META.yml.
#define NEWHOPE \
  "https://github.com/newhopecrypto/newhope/commit/3fc68c6090b23c56cc190a78af2f43ee8900e9d0"
#define THREEBEARS \
  "https://sourceforge.net/p/threebears/code/ci/f4ce0ebfc84a5e01a75bfc8297b6d175e993cfa4/"

#define KEM(name, version, SCHEME)                                                              \
  {                                                                                             \
    name, version, "portable", PQCLEAN_##SCHEME##_CLEAN_CRYPTO_PUBLICKEYBYTES,                  \
        PQCLEAN_##SCHEME##_CLEAN_CRYPTO_SECRETKEYBYTES,                                         \
        PQCLEAN_##SCHEME##_CLEAN_CRYPTO_CIPHERTEXTBYTES, PQCLEAN_##SCHEME##_CLEAN_CRYPTO_BYTES, \
        PQCLEAN_##SCHEME##_CLEAN_crypto_kem_keypair, PQCLEAN_##SCHEME##_CLEAN_crypto_kem_enc,   \
        PQCLEAN_##SCHEME##_CLEAN_crypto_kem_dec                                                 \
  }

static const Kem kems[] = {
    KEM("NewHope-512-CCA", NEWHOPE, NEWHOPE512CCA),
    KEM("NewHope-1024-CCA", NEWHOPE, NEWHOPE1024CCA),
    KEM("BabyBear", THREEBEARS, BABYBEAR),
    KEM("MamaBear", THREEBEARS, MAMABEAR),
    KEM("PapaBear", THREEBEARS, PAPABEAR),
};
static const Library library = {"pqclean", "PQClean of pqcrypto-threebears 0.2.0", __VERSION__,
                                kems, sizeof kems / sizeof *kems};
static Randomness *source;

// PQClean leaves this function to its user.
int randombytes(uint8_t *bytes, size_t length) {
  source(bytes, length);
  return 0;
}

const Library *pqlab_retired(Randomness *randomness) {
  source = randomness;
  return &library;
}
