description: One time step of gravity, on an array of structs.
tags: [gallery]

params: {N: 150, DT: 0.125, SOFTENING: 0.25}

types:
  body:
    position: float3
    mass: f32
    velocity: float3

buffers:
  bodies:
    type: body
    count: N
    init:
      position: &anywhere
        x: uniform(-2, 2)
        y: uniform(-2, 2)
        z: uniform(-2, 2)
      mass: uniform(0.5, 1.5)
      velocity: *anywhere
  later: {type: body, count: N}

modules:
  nbody: {source: kernels/nbody.hip}

steps:
  - name: advance
    launch: {kernel: advance, threads: N, block: 64, args: [bodies, later, N, DT, SOFTENING], bench: {flops: 20 * N * N}}
    let:
      dx: bodies[k].position.x - bodies[i].position.x
      dy: bodies[k].position.y - bodies[i].position.y
      dz: bodies[k].position.z - bodies[i].position.z
      pull: bodies[k].mass / pow(dx * dx + dy * dy + dz * dz + SOFTENING, 1.5)
      vx: bodies[i].velocity.x + DT * sum(pull * dx for k in range(N))
      vy: bodies[i].velocity.y + DT * sum(pull * dy for k in range(N))
      vz: bodies[i].velocity.z + DT * sum(pull * dz for k in range(N))
    verify:
      later:
        equals:
          position:
            x: bodies[i].position.x + DT * vx
            y: bodies[i].position.y + DT * vy
            z: bodies[i].position.z + DT * vz
          mass: bodies[i].mass
          velocity: {x: vx, y: vy, z: vz}
        atol: 1e-4
