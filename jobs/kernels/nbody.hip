struct Body {
  float3 position;
  float mass;
  float3 velocity;
};

__global__ void advance(const Body* bodies, Body* later, int n, float dt, float softening) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  if (j >= n) return;
  Body self = bodies[j];
  float3 pull = make_float3(0, 0, 0);
  for (int k = 0; k < n; ++k) {
    const float dx = bodies[k].position.x - self.position.x;
    const float dy = bodies[k].position.y - self.position.y;
    const float dz = bodies[k].position.z - self.position.z;
    const float near = rsqrtf(dx * dx + dy * dy + dz * dz + softening);
    const float strength = bodies[k].mass * near * near * near;
    pull.x += strength * dx;
    pull.y += strength * dy;
    pull.z += strength * dz;
  }
  self.velocity.x += dt * pull.x;
  self.velocity.y += dt * pull.y;
  self.velocity.z += dt * pull.z;
  self.position.x += dt * self.velocity.x;
  self.position.y += dt * self.velocity.y;
  self.position.z += dt * self.velocity.z;
  later[j] = self;
}
