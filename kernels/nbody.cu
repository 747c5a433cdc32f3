#include "nbody.cl"
