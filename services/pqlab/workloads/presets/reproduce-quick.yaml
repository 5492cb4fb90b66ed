# Every claim of the five studies in few rounds, for `pqlab report --reproduction`.
labels: {report: reproduction}
rounds: 5
include:
  - preset: round2-study
  - preset: kemtls-primitives
  - {preset: kemtls-full, min_samples: 1}
  - {preset: kemtls-cached, min_samples: 1}
  # Its bytes are the same in every round.
  - {preset: matrix-study, name: The Matrix study's bytes, rounds: 1}
  - preset: matrix-study
    name: The Matrix study's times
    narrow: {policy: balanced}
  - preset: chain-study
    name: Signature chains, after the study
    narrow: {encryption: [none, AES-256-GCM], payload: [8, 1024]}
  - preset: esp32-quick
  - preset: esp32-quick
    name: ECDH in the ESP32 study's phases
    narrow: {algorithm: P-256, phases: study}
    rounds: 2
  - {preset: esp32-rsa, narrow: {algorithm: [ML-KEM-512, RSA-3072]}, rounds: 2}
  - {preset: esp32-channel, rounds: 1}
