// Holdgate's kernels. After a change, run native/build-ptx and commit its output.
//
// No kernel signals the host while it runs. The host reads results only once an event behind the kernel has
// been reached, which orders every write before it, so none needs a fence.
#include "cipher.cuh"
#include "gather.cuh"
#include "measure_large.cuh"
#include "measure_small.cuh"
#include "reduce.cuh"
#include "sample.cuh"
#include "wipe.cuh"
