params: {N: 4, LONG_NAME: 1}
buffers:
  y: {type: i32, count: N, init: i}
steps:
  - name: é and ü before it
    verify: {y: "é + 1"}
  - verify:
      y: i + plain
  - verify:
      y: 'i + single'
  - verify:
      y: "i +\t\x31 + double"
  - verify:
      y: i +
        1 + folded_plain
  - verify:
      y: |
        i +
          1 + literal
  - verify:
      y: >-
        i +
        1 + folded
  - verify:
      y: $LONG_NAME + ${N} + after_params
  - verify:
      y: &shared i + anchored
  - verify: {y: 017}
