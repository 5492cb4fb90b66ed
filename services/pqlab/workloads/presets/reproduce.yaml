# The five studies in full, for `pqlab report --reproduction`.
labels: {report: reproduction}
include:
  - preset: round2-study
  - preset: kemtls-primitives
  - preset: kemtls-full
  - preset: kemtls-cached
  - preset: matrix-study
  - preset: chain-study
  - preset: esp32-study
  - preset: esp32-rsa
  - preset: esp32-channel
