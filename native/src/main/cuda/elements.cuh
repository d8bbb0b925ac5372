// Elements of 1, 2, 4 or 8 bytes, as unsigned numbers. Their addresses are multiples of their width.
#pragma once

#include "memory.cuh"

constexpr u32 HANDFUL = TILE_ELEMENTS / THREADS;
constexpr u64 NO_COLUMN = ~0ull;

// Elements that one thread reads together, so that it waits for memory once. Every index is a constant once the loops
// are unrolled, which keeps them in registers.
struct Handful {
    u64 elements[HANDFUL];

    // Reads the columns of a row that `column_of` gives for 0 to HANDFUL - 1. NO_COLUMN is not read, and gives zero.
    template <typename Columns>
    __device__ Handful(u64 row, u32 width, Columns column_of) {
        if (width == sizeof(u32)) {
            read<u32>(row, column_of);
        } else if (width == sizeof(u16)) {
            read<u16>(row, column_of);
        } else if (width == sizeof(u8)) {
            read<u8>(row, column_of);
        } else {
            read<u64>(row, column_of);
        }
    }

    template <typename T, typename Columns>
    __device__ void read(u64 row, Columns column_of) {
#pragma unroll
        for (u32 i = 0; i < HANDFUL; i++) {
            u64 column = column_of(i);
            elements[i] = column == NO_COLUMN ? 0 : load<T>(row + column * sizeof(T));
        }
    }
};

__device__ inline u64 read_element(u64 address, u32 width) {
    return width == sizeof(u32)   ? load<u32>(address)
           : width == sizeof(u16) ? load<u16>(address)
           : width == sizeof(u8)  ? load<u8>(address)
                                  : load<u64>(address);
}

__device__ inline void write_element(u64 address, u32 width, u64 element) {
    if (width == sizeof(u32)) {
        store(address, u32(element));
    } else if (width == sizeof(u16)) {
        store(address, u16(element));
    } else if (width == sizeof(u8)) {
        store(address, u8(element));
    } else {
        store(address, element);
    }
}
