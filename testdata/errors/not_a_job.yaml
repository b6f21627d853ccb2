image: debian
script: [make]
