version: 2
streams: [a, b]
steps: []
