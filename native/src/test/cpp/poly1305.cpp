// Lets a test choose Poly1305's one-time key, which the kernel always derives.
#include "memory.h"

#define __device__
#include "poly1305.cuh"

// Takes r, s and then whole blocks, each as a run of its own, and writes the tag over r.
EXPORT void double_poly1305(Quad* quads, u32 blocks) {
    poly1305::Number r = poly1305::clamped(quads[0]);
    poly1305::Number sum{};
    for (u32 i = 0; i < blocks; i++) {
        sum = sum + poly1305::times_power(poly1305::coefficient(quads[2 + i]), r, blocks - i);
    }
    quads[0] = poly1305::tag(sum, quads[1]);
}
