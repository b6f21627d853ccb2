%YAML 1.2
---
steps: []
