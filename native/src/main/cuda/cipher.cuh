// ChaCha20-Poly1305 (RFC 8439) for a batch of messages, one in each block. Each thread encrypts and authenticates its
// own run of the message, so only the sum of the runs is shared. Plaintext stays in registers.
#pragma once

#include "chacha20.cuh"
#include "message.cuh"
#include "poly1305.cuh"

namespace cipher {

using poly1305::Number;

constexpr u32 RUN_BYTES = MESSAGE_BYTES / THREADS;
static_assert(RUN_BYTES % chacha20::BLOCK_BYTES == 0);

// The runs are added up in this many groups of this many.
constexpr u32 GROUP = 16;
static_assert(GROUP * GROUP == THREADS);

// Reads 16 bytes of the input. What lies past its end counts as zero.
__device__ inline Quad read(const Message& message, u32 offset) {
    u64 head = message.head.length;
    if (offset >= head) {
        return read_quad(message.body, offset - head);
    }
    u64 low = 0;
    u64 high = 0;
#pragma unroll 1
    for (u32 end = at_most(head + message.body.length, offset + sizeof(Quad)); end > offset; end--) {
        high = high << 8 | low >> 56;
        low = low << 8 | load<u8>((end <= head ? message.head.address : message.body.address - head) + end - 1);
    }
    return {u32(low), u32(low >> 32), u32(high), u32(high >> 32)};
}

// Encrypts or decrypts a word of which only the first bytes may be in the message, and leaves the others zero.
__device__ inline u32 mix(u32 word, u32 keystream, int bytes) {
    return word ^ (bytes >= 4 ? keystream : bytes <= 0 ? 0 : keystream & ((1u << 8 * bytes) - 1));
}

__device__ inline Quad mix(Quad in, Quad keystream, int bytes) {
    return {mix(in.x, keystream.x, bytes), mix(in.y, keystream.y, bytes - 4), mix(in.z, keystream.z, bytes - 8),
            mix(in.w, keystream.w, bytes - 12)};
}

// Does this thread's run, and returns its term of the tag's polynomial.
__device__ inline Number run(const Message& message, u32 length, const Number& r) {
    u32 start = threadIdx.x * RUN_BYTES;
    u32 end = at_most(length, start + RUN_BYTES);
    Number sum{};
    if (start == 0 && message.associated_length > 0) {
        const u32(&words)[4] = message.associated;
        sum = poly1305::coefficient({words[0], words[1], words[2], words[3]}) * r;
    }
#pragma unroll 1
    for (u32 block = start; block < end; block += chacha20::BLOCK_BYTES) {
        chacha20::Block keystream = chacha20::keystream(message.key, message.nonce, 1 + block / chacha20::BLOCK_BYTES);
#pragma unroll
        for (u32 i = 0; i < chacha20::BLOCK_QUADS; i++) {
            u32 offset = block + i * sizeof(Quad);
            if (offset < end) {
                Quad in = read(message, offset);
                Quad out = mix(in, keystream.quads[i], int(end - offset));
                write_quad({message.output, length}, offset, out);
                sum = (sum + poly1305::coefficient(message.opening ? in : out)) * r;
            }
        }
    }
    // After the rest of the ciphertext comes one more block, with the lengths.
    return poly1305::times_power(sum, r, (length - end + sizeof(Quad) - 1) / sizeof(Quad) + 1);
}

// Adds up a group of terms.
__device__ inline Number sum_of(const Number* terms, u32 stride) {
    Number sum{};
#pragma unroll 1
    for (u32 i = 0; i < GROUP; i++) {
        sum = sum + terms[i * stride];
    }
    return poly1305::carried(sum.limbs);
}

// Writes a sealed message's tag, or returns whether that of an opened one is wrong.
__device__ inline bool finish(const Message& message, u32 length, Quad tag) {
    if (!message.opening) {
        write_quad({message.output + length, sizeof(Quad)}, 0, tag);
        return false;
    }
    Quad given = read_quad({message.body.address + message.body.length, sizeof(Quad)}, 0);
    return ((tag.x ^ given.x) | (tag.y ^ given.y) | (tag.z ^ given.z) | (tag.w ^ given.w)) != 0;
}

__device__ inline void seal_or_open(const Message& message, Number* terms, u64 stamp) {
    u32 length = u32(message.head.length + message.body.length);
    chacha20::Block one_time_key = chacha20::keystream(message.key, message.nonce, 0);
    Number r = poly1305::clamped(one_time_key.quads[0]);
    bool has_run = threadIdx.x == 0 || threadIdx.x * RUN_BYTES < length;
    terms[threadIdx.x] = has_run ? run(message, length, r) : Number{};
    __syncthreads();
    if (threadIdx.x < GROUP) {
        terms[threadIdx.x] = sum_of(terms + threadIdx.x, GROUP);
    }
    __syncthreads();
    if (threadIdx.x == 0) {
        Number lengths = poly1305::coefficient({u32(message.associated_length), 0, length, 0});
        Quad tag = poly1305::tag(sum_of(terms, 1) + lengths * r, one_time_key.quads[1]);
        store<u64>(stamp, message.stamp + finish(message, length, tag));
    }
}

}  // namespace cipher

// Launch with one block for each of Message[n] and u64 stamps[n]. A message that is too long gets no stamp. Opening
// writes its output before the tag is checked. Asking for two blocks at a time, and no more, leaves the assembler
// enough registers to keep the key out of local memory.
extern "C" __global__ void __launch_bounds__(THREADS, 2) chacha20_poly1305(u64 messages, u64 stamps) {
    __shared__ Message message;
    __shared__ poly1305::Number terms[THREADS];
    fetch(message, messages + blockIdx.x * sizeof(Message));
    if (message.head.length + message.body.length <= MESSAGE_BYTES) {
        cipher::seal_or_open(message, terms, stamps + blockIdx.x * sizeof(u64));
    }
    wipe_shared(message, terms);
}
