# Copies pinned memory to the GPU and back, checks every word, and times both ways.
#
# The least bandwidth is low enough for eight lanes of PCIe 3. Raise it to suit your machines: --set LEAST_HOST_LINK=20GB/s
tags: [level1, level2, level3, link]
health: {full_link: true, max_temperature: MAX_TEMPERATURE, max_corrected_errors: 0, wrong_result: machine}

params:
  LINK_BYTES: {cpu: 1 << 16, gpu: "min(1 << 28, device.memory / 64)"}
  LEAST_HOST_LINK: {cpu: 1MB/s, gpu: 4GB/s}
  MAX_TEMPERATURE: {hip: 100, "*": 90} # AMD's sensor is at the chip's hottest spot
  WORDS: LINK_BYTES / 8
  SCRAMBLE: 0x9E3779B97F4A7C15

buffers:
  sent: {type: u64, count: WORDS, init: i * SCRAMBLE, memory: pinned}
  on_device: {type: u64, count: WORDS}
  returned: {type: u64, count: WORDS, memory: pinned}

x-timed: &timed {bytes: 8 * WORDS, min_bandwidth: $LEAST_HOST_LINK}

steps:
  - name: host to device
    copy: {from: sent, to: on_device}
    bench: *timed
    verify: {on_device: i * SCRAMBLE}
  - name: device to host
    copy: {from: on_device, to: returned}
    bench: *timed
    verify: {returned: i * SCRAMBLE}
