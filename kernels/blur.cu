#include "blur.cl"
