// One time step of n bodies under each other's gravity (G = 1), with one work-item for each body.
// A body is x, y, z and its mass in w; a velocity leaves w alone. `softening` is a length that bounds the
// force between close bodies. The new positions go to `moved`, since other blocks still read the old ones.
//
//   lull run nbody.cl --over 4096 in:bodies.npy inout:v.npy:v2.npy out:moved.npy:4096 4096 0.01 0.1
#include "portable.h"

#define TILE 256  // bodies that a block stages in shared memory at a time

KERNEL void nbody(GLOBAL const float4* bodies, GLOBAL float4* velocities, GLOBAL float4* moved, int n,
                  float time_step, float softening) {
  SHARED float4 tile[TILE];
  const long self = get_global_id(0);
  if (n <= 0) return;
  // Work-items beyond the last body stay, because all must reach the barriers.
  float4 body = bodies[min(self, (long)n - 1)];

  float pull_x = 0, pull_y = 0, pull_z = 0;
  for (long first = 0; first < n; first += TILE) {
    const int count = min(n - first, (long)TILE);
    for (int i = get_local_id(0); i < count; i += get_local_size(0)) tile[i] = bodies[first + i];
    block_barrier();

    for (int i = 0; i < count; ++i) {
      const float4 other = tile[i];
      const float dx = other.x - body.x, dy = other.y - body.y, dz = other.z - body.z;
      const float squared = softening * softening + dx * dx + dy * dy + dz * dz;
      // Without softening, a body is at distance zero from itself.
      const float inverse = squared > 0 ? rsqrt(squared) : 0.0f;
      const float strength = other.w * inverse * inverse * inverse;
      pull_x += strength * dx;
      pull_y += strength * dy;
      pull_z += strength * dz;
    }
    block_barrier();
  }

  if (self < n) {
    float4 velocity = velocities[self];
    velocity.x += time_step * pull_x;
    velocity.y += time_step * pull_y;
    velocity.z += time_step * pull_z;
    body.x += time_step * velocity.x;
    body.y += time_step * velocity.y;
    body.z += time_step * velocity.z;
    velocities[self] = velocity;
    moved[self] = body;
  }
}
