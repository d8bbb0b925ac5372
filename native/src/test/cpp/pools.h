// Memory that is allocated and freed in stream order.
#pragma once

#include "driver.h"

// The handle of a device's default pool.
void* pool_of(int device);

// Frees pooled memory as cuMemFree does, without waiting for any work.
Status free_to_pool_now(u64 address);
