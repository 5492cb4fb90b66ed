// SABER, NTRU, SIKE and the round-3 HQC, from liboqs 0.7.1.
#include <oqs/oqs.h>

#include "retired.h"

#define HAS(extension) OQS_CPU_has_extension(OQS_CPU_EXT_##extension)

static Kem kems[20];
static Library library = {"liboqs-0.7", "liboqs " OQS_VERSION_TEXT, __VERSION__, kems, 0};

static void add(const char *name, const char *their_name, const char *code_path) {
  const OQS_KEM *kem = OQS_KEM_new(their_name ? their_name : name);
  if (!kem) return;
  // OQS_STATUS is an enum with a negative member, and so an int.
  kems[library.count++] = (Kem){
      name,
      kem->alg_version,
      code_path,
      kem->length_public_key,
      kem->length_secret_key,
      kem->length_ciphertext,
      kem->length_shared_secret,
      kem->keypair,
      kem->encaps,
      kem->decaps,
  };
}

static void add_sike(void) {
#if defined(__x86_64__)
  // Its assembly is chosen when it is compiled, and was compiled for these.
  if (!HAS(BMI2) || !HAS(ADX)) return;
#endif
#if defined(__x86_64__) || defined(__aarch64__)
  const char *code_path = "assembly";
#else
  const char *code_path = "portable";
#endif
  static const char *names[] = {
      "SIKE-p434", "SIKE-p434-compressed", "SIKE-p503", "SIKE-p503-compressed",
      "SIKE-p610", "SIKE-p610-compressed", "SIKE-p751", "SIKE-p751-compressed",
  };
  for (size_t n = 0; n < sizeof names / sizeof *names; n++) add(names[n], NULL, code_path);
}

// The code paths follow the conditions in the library's wrappers, which do not report their choice.
const Library *pqlab_retired(Randomness *randomness) {
  OQS_init();
  OQS_randombytes_custom_algorithm(randomness);
  library.count = 0;

  const char *saber = HAS(AVX2) ? "avx2" : HAS(ARM_NEON) ? "neon" : "portable";
  add("LightSaber", "LightSaber-KEM", saber);
  add("Saber", "Saber-KEM", saber);
  add("FireSaber", "FireSaber-KEM", saber);

  const char *ntru = HAS(AVX2) && HAS(BMI2) ? "avx2" : "portable";
  add("NTRU-HPS-2048-509", NULL, ntru);
  add("NTRU-HPS-2048-677", NULL, ntru);
  add("NTRU-HPS-4096-821", NULL, ntru);
  add("NTRU-HPS-4096-1229", NULL, "portable");
  add("NTRU-HRSS-701", NULL, ntru);
  add("NTRU-HRSS-1373", NULL, "portable");

  const char *hqc = HAS(AVX2) && HAS(BMI1) && HAS(PCLMULQDQ) ? "avx2" : "portable";
  add("HQC-128-round3", "HQC-128", hqc);
  add("HQC-192-round3", "HQC-192", hqc);
  add("HQC-256-round3", "HQC-256", hqc);

  add_sike();
  return &library;
}
