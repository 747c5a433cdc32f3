#include "histogram.cl"
