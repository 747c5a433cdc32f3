// A 5 x 5 Gaussian blur of a grey image, with one work-item for each pixel. Beyond an edge, the image repeats
// its outermost pixels. Neighbours read the same pixels, which the cache serves without any staging.
//
//   lull run blur.cl --over 640,480 in:image.npy out:blurred.npy:480x640 640 480
#include "portable.h"

#define RADIUS 2

FUNCTION int nearest_inside(int position, int size) { return min(max(position, 0), size - 1); }

KERNEL void blur(GLOBAL const float* image, GLOBAL float* blurred, int width, int height) {
  const float weights[2 * RADIUS + 1] = {1.0f / 16, 4.0f / 16, 6.0f / 16, 4.0f / 16, 1.0f / 16};
  const long x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;

  float sum = 0;
#pragma unroll
  for (int down = -RADIUS; down <= RADIUS; ++down) {
    GLOBAL const float* row = image + (long)nearest_inside(y + down, height) * width;
    float row_sum = 0;
#pragma unroll
    for (int across = -RADIUS; across <= RADIUS; ++across)
      row_sum += weights[RADIUS + across] * row[nearest_inside(x + across, width)];
    sum += weights[RADIUS + down] * row_sum;
  }
  blurred[y * width + x] = sum;
}
