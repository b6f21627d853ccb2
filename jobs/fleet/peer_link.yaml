# Copies from one GPU to another, checks every word, and times the copy. With --device all it is played on every ordered pair.
#
# The least bandwidth allows for a copy that goes through the host. Raise it to suit your machines: --set LEAST_PEER_LINK=100GB/s
tags: [level2, level3, link]
requires: {devices: 2}
health: {max_corrected_errors: 0, wrong_result: machine}

params:
  LINK_BYTES: {cpu: 1 << 16, gpu: "min(1 << 28, device.memory / 64)"}
  LEAST_PEER_LINK: {cpu: 1MB/s, gpu: 2GB/s}
  WORDS: LINK_BYTES / 8
  SCRAMBLE: 0x9E3779B97F4A7C15

buffers:
  sent: {type: u64, count: WORDS, init: i * SCRAMBLE}
  received: {type: u64, count: WORDS, device: 1}

steps:
  - name: device to peer
    copy: {from: sent, to: received}
    bench: {bytes: 8 * WORDS, min_bandwidth: $LEAST_PEER_LINK}
    verify: {received: i * SCRAMBLE}
