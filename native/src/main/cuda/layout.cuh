// The records and limits that the kernels share with Java. Layouts.java mirrors them, and a test compares the two.
#pragma once

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using i64 = long long;

// Every kernel is launched with this many threads in a block.
constexpr u32 THREADS = 256;

// The longest act that measure_small takes.
constexpr u32 SMALL_BYTES = 64 * 1024;

// What one block of measure_large, check_pieces or wipe covers. Blocks are short, so that a small batch soon finds
// room.
constexpr u32 PIECE_BYTES = 256 * 1024;

// The elements that one block of reduce reads at a time.
constexpr u32 TILE_ELEMENTS = 8 * THREADS;

constexpr u32 MAX_TOP_K = 1024;

// What one block of gather covers, and the most dimensions and copies that one launch takes.
constexpr u32 GATHER_BYTES = 16 * 1024;
constexpr u32 GATHER_DIMENSIONS = 8;
constexpr u32 GATHER_COPIES = 160;

// One pass over one act.
struct Job {
    u64 sequence;
    u64 source;
    u64 length;
    u64 snapshot;  // Where the bytes are copied as they are read, or 0.
    u64 outbox;    // Where measure_small copies them if they measure as expected, or 0.
    u64 nodes;     // Where measure_large keeps its tree: every level, one after another.
    u64 pieces;    // Where a large act leaves a Result for each piece that is measured, or 0.
    // Precision is read from these bytes, which start at a multiple of 4 and end at one or with the act.
    u64 mantissas_start;
    u64 mantissas_end;
    u32 key[8];
    u32 expected_digest[8];
    int expected_mantissa_bits;
    u32 element_bits;
    u32 fraction_bits;  // 0 for a type whose precision is not measured.
    u32 added_bits;     // What the other bytes add to the precision.
};

// All that reaches the host before a match.
struct Result {
    u64 sequence;  // The job's. With any other, the rest is left over from an earlier launch.
    u32 digest[8];
    int mantissa_bits;
    u32 copied;
};

// What is known of a run of chunks. It stays on the device: for a short tensor, `ones` is the payload.
struct Node {
    u32 chaining[8];
    u64 ones;  // The OR of its 64-bit words.
};

struct Span {
    u64 address;
    u64 length;
};

struct Dimension {
    u64 extent;
    u64 stride;
};

struct Copy {
    u64 source;
    u64 target;
    u64 length;
};

// Views that have the same strides, as Strides.java describes them. A kernel's parameters may take 4 KiB.
struct Gather {
    u64 run;
    u64 rank;
    Dimension dimensions[GATHER_DIMENSIONS];
    Copy copies[GATHER_COPIES];
};

// A floating-point type, as FloatFormat.java describes it.
struct Format {
    u64 largest;
    u64 last_number;
    u64 nan;
    u32 bytes;
    int fraction_bits;
    int bias;
};

// One reduction, as Plan.java describes it.
struct Reduction {
    u64 sequence;
    u64 source;
    u64 values;
    u64 aside;       // Where the indices, and then the scales, are written.
    u64 aside_home;  // Where they are moved at the end, if the result is written over its source, or 0.
    u64 aside_bytes;
    u64 indices_bytes;
    u64 rows;
    u64 columns;
    u64 window;
    u64 kept;
    Format from;
    Format to;
    u32 shares;  // How many blocks share one row. A row that is ranked or quantised is not shared.
    u32 blocks;
    int rounded_bits;
    u32 ranks;
    u32 quantises;
};

constexpr u32 MAX_ALTERNATIVES = 20;

enum LogitType : u32 { LOGITS_F32, LOGITS_F16, LOGITS_BF16 };

// One step of generation. Each row has a SampleJob, a Result and a SampleShare, at its index.
struct SampleStep {
    u64 logits;  // 0 if the engine gives tokens alone.
    u64 row_stride;
    u64 column_stride;
    u64 tokens;
    u64 jobs;
    u64 results;
    u64 shares;
    u32 columns;
    u32 type;
    u32 token_bytes;
    u32 given;  // Whether the tokens are read instead of written.
};

// One row's draw, with the numbers that RowSampler.java derives from it.
struct SampleJob {
    u64 sequence;  // 0 for a row that has no draw.
    u64 seed;
    u32 key[8];
    float scale;
    u32 top_k;
    u32 top_p;
    u32 position;
    int alternatives;  // -1 for no log probabilities at all.
    int mantissa_bits;
};

// One row's result, as Share.java draws it.
struct alignas(16) SampleShare {
    int token;
    u32 position;
    u32 entries;
    u32 logprob;
    u32 alternatives[MAX_ALTERNATIVES][2];
};

// The sink's leave to copy one share.
struct SamplePermit {
    u64 share;
    u32 key[8];
    u32 expected_digest[8];
    int expected_mantissa_bits;
    u32 logprobs;
};

struct SampleOutbox {
    u64 sequence;
    u64 copied;
    SampleShare share;
};
