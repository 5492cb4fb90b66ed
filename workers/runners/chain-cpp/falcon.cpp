#include <oqs/oqs.h>

#include "schemes.hpp"

namespace {

using Algorithm = std::shared_ptr<const OQS_SIG>;

// Stored as the secret key, then the public key.
class FalconKey : public Key {
 public:
  FalconKey(Algorithm algorithm, View stored) : algorithm_(algorithm), pair_(join({stored})) {
    if (pair_.size() != algorithm->length_secret_key + algorithm->length_public_key) {
      throw Refused("the stored key is not of this scheme");
    }
  }

  Bytes sign(View message) const override {
    size_t size = algorithm_->length_signature;
    Bytes signature(size);
    OQS_STATUS status =
        algorithm_->sign(signature.data(), &size, message.data(), message.size(), pair_.data());
    require(status == OQS_SUCCESS && size == signature.size(), "signing");
    return signature;
  }

  bool verify(View message, View signature) const override {
    return algorithm_->verify(message.data(), message.size(), signature.data(), signature.size(),
                              &pair_[algorithm_->length_secret_key]) == OQS_SUCCESS;
  }

 private:
  Algorithm algorithm_;
  Bytes pair_;
};

Scheme falcon(OQS_SIG* described, uint8_t code) {
  require(described != nullptr, "finding Falcon");
  // Not OQS_SIG_free, which would link every other algorithm in.
  Algorithm algorithm(described, OQS_MEM_insecure_free);
  auto generate = [algorithm](View) {
    Bytes pair(algorithm->length_secret_key + algorithm->length_public_key);
    require(algorithm->keypair(&pair[algorithm->length_secret_key], pair.data()) == OQS_SUCCESS,
            "making a key");
    return pair;
  };
  return {.name = algorithm->method_name,
          .code = code,
          .signature_size = algorithm->length_signature,
          .generate = generate,
          .load = [algorithm](View pair) { return std::make_shared<FalconKey>(algorithm, pair); },
          .slow_keys = true,
          .library = std::string("liboqs ") + OQS_version()};
}

}  // namespace

std::vector<Scheme> falcon_schemes(uint8_t first_code) {
  OQS_init();
  return {falcon(OQS_SIG_falcon_padded_512_new(), first_code),
          falcon(OQS_SIG_falcon_padded_1024_new(), first_code + 1)};
}
