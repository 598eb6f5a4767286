// All of cltally, for C99 and later. Each function keeps the rules of the C++ function that it is named for.
#ifndef CLTALLY_H
#define CLTALLY_H

#include "cltally/c/accumulators.h"
#include "cltally/c/array.h"
#include "cltally/c/basics.h"
#include "cltally/c/bins.h"
#include "cltally/c/cuda.h"
#include "cltally/c/input.h"
#include "cltally/c/kernels.h"
#include "cltally/c/moments.h"
#include "cltally/c/order.h"
#include "cltally/c/queue.h"
#include "cltally/c/rearrange.h"
#include "cltally/c/reduce.h"
#include "cltally/c/segments.h"
#include "cltally/c/type.h"

#endif
