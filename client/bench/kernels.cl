// The kernels of the benchmark. kernels/portable.h is put before them, so they compile as CUDA C++ too.

#if defined(__CUDACC__) || defined(__NV_CL_C_VERSION)
#define HAS_CLOCK
FUNCTION ulong clock_ticks() {
  ulong now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}
#elif defined(__x86_64__) && defined(__clang__)
#define HAS_CLOCK
FUNCTION ulong clock_ticks() { return __builtin_readcyclecounter(); }
#endif

FUNCTION ulong jittered(ulong ticks, uint percent, uint job) {
  uint hash = (job + 1) * 0x9e3779b9u;
  hash = (hash ^ (hash >> 16)) * 0x85ebca6bu;
  hash = (hash ^ (hash >> 13)) * 0xc2b2ae35u;
  const ulong reach = ticks * percent / 100;
  return ticks - reach + (2 * reach * (hash >> 16) >> 16);
}

// Stays on the device for a while. record[0] counts the jobs, and how long each really took follows it.
KERNEL void hold(GLOBAL ulong* record, ulong ticks, uint jitter_percent) {
#ifdef HAS_CLOCK
  const ulong start = clock_ticks();
#endif
  const ulong job = record[0];
  const ulong wanted = jittered(ticks, jitter_percent, (uint)job);
#ifdef HAS_CLOCK
  ulong held = 0;
  while (held < wanted) held = clock_ticks() - start;
#else
  volatile ulong held = 0;
  while (held < wanted) held = held + 1;
#endif
  record[job + 1] = held;
  record[0] = job + 1;
}

// Each block stays for a while. The last one counts the job.
KERNEL void occupy(GLOBAL uint* jobs, ulong ticks) {
#ifdef HAS_CLOCK
  const ulong start = clock_ticks();
  while (clock_ticks() - start < ticks) {
  }
#else
  for (volatile ulong held = 0; held < ticks;) held = held + 1;
#endif
  if (get_global_id(0) + 1 == get_global_size(0)) ++*jobs;
}

KERNEL void saxpy(float a, GLOBAL const float* x, GLOBAL float* y, uint count) {
  const size_t i = get_global_id(0);
  if (i < count) y[i] += a * x[i];
}

// The rest are launched with exactly one work-item for each word.

KERNEL void add_value(GLOBAL uint* words, uint value) { words[get_global_id(0)] += value; }

KERNEL void add_array(GLOBAL const uint* terms, GLOBAL uint* sums) {
  const size_t i = get_global_id(0);
  sums[i] += terms[i];
}

// The end of a chain of these depends on every link, and on their order.
KERNEL void link_chain(GLOBAL const uint* before, GLOBAL uint* after, uint value) {
  const size_t i = get_global_id(0);
  after[i] = before[i] * 1664525u + value;
}

KERNEL void link_masked(GLOBAL const uint* before, GLOBAL uint* after, uint value) {
  const size_t i = get_global_id(0);
  after[i] = (before[i] ^ value) * 22695477u;
}

KERNEL void link_turned(GLOBAL const uint* before, GLOBAL uint* after, uint value) {
  const size_t i = get_global_id(0);
  after[i] = (before[i] << 7 | before[i] >> 25) - value;
}

typedef struct {
  uint base, per_thread, per_block;
} Ramp;

// Each block lays the ramp out in shared memory, and adds it back to front. For blocks of up to 64.
KERNEL void add_ramp(GLOBAL uint* words, Ramp ramp) {
  SHARED uint tile[64];
  const uint thread = get_local_id(0);
  tile[thread] = ramp.base + thread * ramp.per_thread + (uint)get_group_id(0) * ramp.per_block;
  block_barrier();
  words[get_global_id(0)] += tile[get_local_size(0) - 1 - thread];
}
