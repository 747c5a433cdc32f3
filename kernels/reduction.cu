#include "reduction.cl"
