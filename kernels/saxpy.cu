#include "saxpy.cl"
