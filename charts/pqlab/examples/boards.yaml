# A rack of ESP32s on one node. docs/boards.md has the device plugin's side of this example.
image:
  repository: registry.example.org/pqlab
pools:
  - name: default
  # Four like boards: each pod is given one, always as /dev/board.
  - name: esp32c3
    parallelism: 4
    # A board counts for itself, so these pods cannot disturb one another.
    shareNodes: true
    boards:
      count: 1
      resource: squat.ai/esp32c3
      ports: [/dev/board]
      flash: true
      backupClaim: board-backups
  # Two boards wired together, which the plugin hands out as one device. They were flashed by hand.
  - name: esp32-pair
    shareNodes: true
    boards:
      count: 1
      resource: squat.ai/esp32-pair
      ports: [/dev/initiator, /dev/responder]
