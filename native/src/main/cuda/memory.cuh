// Global memory. Kernels reach it only through load and store, which the driver double replaces with checked ones.
#pragma once

#include "layout.cuh"

#ifdef __CUDACC__
template <typename T>
__device__ inline T load(u64 address) {
    return *reinterpret_cast<const T*>(address);
}

template <typename T>
__device__ inline void store(u64 address, T value) {
    *reinterpret_cast<T*>(address) = value;
}
#endif

// The widest access that a thread can make.
struct alignas(16) Quad {
    u32 x, y, z, w;
};

__device__ inline u32 at_most(u64 value, u32 limit) {
    return value < limit ? u32(value) : limit;
}

// Reads 16 bytes at an offset into a span of any alignment. What lies past the end is not read, and counts as zero.
__device__ inline Quad read_quad(Span from, u64 offset) {
    u64 address = from.address + offset;
    u32 count = offset < from.length ? at_most(from.length - offset, sizeof(Quad)) : 0;
    if (count == sizeof(Quad) && address % sizeof(Quad) == 0) {
        return load<Quad>(address);
    }
    if (count == sizeof(Quad) && address % sizeof(u32) == 0) {
        return {load<u32>(address), load<u32>(address + 4), load<u32>(address + 8), load<u32>(address + 12)};
    }
    u64 low = 0;
    u64 high = 0;
#pragma unroll 1
    for (u32 i = count; i > 0; i--) {
        high = high << 8 | low >> 56;
        low = low << 8 | load<u8>(address + i - 1);
    }
    return {u32(low), u32(low >> 32), u32(high), u32(high >> 32)};
}

// Writes 16 bytes at an offset into a span of any alignment, or as many as lie before its end.
__device__ inline void write_quad(Span to, u64 offset, Quad quad) {
    u64 address = to.address + offset;
    u32 count = offset < to.length ? at_most(to.length - offset, sizeof(Quad)) : 0;
    if (count == sizeof(Quad) && address % sizeof(Quad) == 0) {
        store(address, quad);
        return;
    }
    u64 low = u64(quad.y) << 32 | quad.x;
    u64 high = u64(quad.w) << 32 | quad.z;
#pragma unroll 1
    for (u32 i = 0; i < count; i++) {
        store(address + i, u8(low));
        low = low >> 8 | high << 56;
        high >>= 8;
    }
}

// Copies a record into shared memory with one read for the whole block, as it may lie across the bus. Every thread of
// the block must call.
template <typename T>
__device__ inline void fetch(T& shared, u64 address) {
    static_assert(sizeof(T) <= THREADS * sizeof(u32) && sizeof(T) % sizeof(u32) == 0);
    u32 offset = threadIdx.x * sizeof(u32);
    if (offset < sizeof(T)) {
        u32 word = load<u32>(address + offset);
        memcpy(reinterpret_cast<u8*>(&shared) + offset, &word, sizeof(word));
    }
    __syncthreads();
}

// Copies one of a launch's records into shared memory. The first is also a parameter of the kernel, which spares a lone
// act the read across the bus. Every thread of the block must call.
template <typename T>
__device__ inline void fetch(T& shared, const T& first, u64 records, u32 index) {
    if (index > 0) {
        fetch(shared, records + index * sizeof(T));
        return;
    }
    if (threadIdx.x == 0) {
        shared = first;
    }
    __syncthreads();
}

// The stores are volatile, since nothing reads them and the compiler could otherwise leave them out.
template <typename T>
__device__ inline void zero_shared(T& shared) {
    static_assert(sizeof(T) % sizeof(u32) == 0);
    for (u32 word = threadIdx.x; word * sizeof(u32) < sizeof(T); word += THREADS) {
        reinterpret_cast<volatile u32*>(&shared)[word] = 0;
    }
}

// Shared memory outlives its block, and the next kernel could read it. So every kernel ends by passing all of its
// shared variables to this, from every thread of the block.
template <typename... T>
__device__ inline void wipe_shared(T&... shared) {
    __syncthreads();
    (zero_shared(shared), ...);
}
