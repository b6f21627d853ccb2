health:
  max_temperature: -5
  max_corrected_errors: 0.5
  throttled: never
  full_links: true
  wrong_result: machin
buffers: {x: {type: i32, count: 1, init: 0}}
steps: [{verify: {x: 0}}]
