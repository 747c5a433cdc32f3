/* lull's extension to OpenCL. It has no entry points, so there is nothing to link. */
#ifndef CL_EXT_LULL_H
#define CL_EXT_LULL_H

#include <CL/cl.h>

/* Chooses how threads wait for the commands of one queue. */
#define cl_lull_queue_wait 1
#define CL_LULL_QUEUE_WAIT_EXTENSION_NAME "cl_lull_queue_wait"

typedef cl_uint cl_queue_wait_lull;

/* A property for clCreateCommandQueueWithProperties, and a query for clGetCommandQueueInfo. It outranks
   CL_QUEUE_THROTTLE_KHR, which outranks LULL_WAIT. Khronos has not registered the number. */
#define CL_QUEUE_WAIT_LULL 0x4C55

#define CL_QUEUE_WAIT_AUTO_LULL 0  /* sleep until the learned end, then until the device's interrupt */
#define CL_QUEUE_WAIT_SLEEP_LULL 1 /* sleep until the device's interrupt: the fewest wake-ups */
#define CL_QUEUE_WAIT_YIELD_LULL 2 /* watch memory, and let other threads have the core */
#define CL_QUEUE_WAIT_SPIN_LULL 3  /* watch memory: the lowest latency */

#endif
