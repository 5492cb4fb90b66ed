// The loop of runner.py, over OpenSSL.
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <openssl/rsa.h>

#include <chrono>
#include <iostream>
#include <map>
#include <vector>

static EVP_PKEY* generate(const std::string& name) {
  if (name == "RSA-2048") return EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", size_t{2048});
  if (name == "ECDSA-P-256") return EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256");
  return EVP_PKEY_Q_keygen(nullptr, nullptr, name.c_str());
}

int main() {
  std::map<std::string, EVP_PKEY*> keys;
  std::string name;
  for (int length, size, growth, every, count;
       std::cin >> name >> length >> size >> growth >> every >> count; std::cout << std::endl) {
    EVP_PKEY* key = keys[name] ? keys[name] : keys[name] = generate(name);
    bool rsa = name == "RSA-2048";
    const char* digest = rsa || name == "ECDSA-P-256" ? "SHA256" : nullptr;
    auto start = [&](auto initialise) {
      EVP_MD_CTX* context = EVP_MD_CTX_new();
      EVP_PKEY_CTX* options;
      initialise(context, &options, digest, nullptr, nullptr, key, nullptr);
      if (rsa) {
        EVP_PKEY_CTX_set_rsa_padding(options, RSA_PKCS1_PSS_PADDING);
        EVP_PKEY_CTX_set_rsa_pss_saltlen(options, 222);
      }
      return context;
    };
    std::vector<uint8_t> data(size + length * (growth + 1));
    std::vector signatures(length, std::vector<uint8_t>(EVP_PKEY_get_size(key)));
    while (count--) {
      RAND_bytes(data.data(), data.size());
      std::vector<size_t> sizes(length, EVP_PKEY_get_size(key));
      auto begun = std::chrono::steady_clock::now();
      for (int n = 0; n < length; ++n) {
        for (int k = every ? 0 : std::max(n - 1, 0); k < n; ++k) {
          EVP_MD_CTX* context = start(EVP_DigestVerifyInit_ex);
          if (EVP_DigestVerify(context, signatures[k].data(), sizes[k], &data[k],
                               size + k * growth) != 1) {
            return 1;
          }
          EVP_MD_CTX_free(context);
        }
        EVP_MD_CTX* context = start(EVP_DigestSignInit_ex);
        EVP_DigestSign(context, signatures[n].data(), &sizes[n], &data[n], size + n * growth);
        EVP_MD_CTX_free(context);
      }
      std::cout << std::chrono::nanoseconds(std::chrono::steady_clock::now() - begun).count()
                << ' ';
    }
  }
}
