#include "matmul.cl"
