// The sizes and offsets that the kernels were compiled with, for LayoutsTest.
#include <cstddef>

#include "driver.h"
#include "message.cuh"

#define VALUE(constant) \
    { #constant, constant }
#define SIZE(type) \
    { #type, sizeof(type) }
#define OFFSET(type, field) \
    { #type "." #field, offsetof(type, field) }

EXPORT long long double_layout(const char* name) {
    static const std::map<std::string, long long> layout = {
        VALUE(THREADS),
        VALUE(SMALL_BYTES),
        VALUE(PIECE_BYTES),
        VALUE(TILE_ELEMENTS),
        VALUE(MAX_TOP_K),
        SIZE(Job),
        OFFSET(Job, sequence),
        OFFSET(Job, source),
        OFFSET(Job, length),
        OFFSET(Job, snapshot),
        OFFSET(Job, outbox),
        OFFSET(Job, nodes),
        OFFSET(Job, mantissas_start),
        OFFSET(Job, mantissas_end),
        OFFSET(Job, key),
        OFFSET(Job, expected_digest),
        OFFSET(Job, expected_mantissa_bits),
        OFFSET(Job, element_bits),
        OFFSET(Job, fraction_bits),
        OFFSET(Job, added_bits),
        SIZE(Result),
        OFFSET(Result, sequence),
        OFFSET(Result, digest),
        OFFSET(Result, mantissa_bits),
        OFFSET(Result, copied),
        SIZE(Node),
        SIZE(Span),
        OFFSET(Span, address),
        OFFSET(Span, length),
        VALUE(MESSAGE_BYTES),
        SIZE(Message),
        OFFSET(Message, stamp),
        OFFSET(Message, head),
        OFFSET(Message, body),
        OFFSET(Message, output),
        OFFSET(Message, key),
        OFFSET(Message, nonce),
        OFFSET(Message, opening),
        OFFSET(Message, associated),
        OFFSET(Message, associated_length),
        SIZE(Format),
        OFFSET(Format, largest),
        OFFSET(Format, last_number),
        OFFSET(Format, nan),
        OFFSET(Format, bytes),
        OFFSET(Format, fraction_bits),
        OFFSET(Format, bias),
        SIZE(Reduction),
        OFFSET(Reduction, sequence),
        OFFSET(Reduction, source),
        OFFSET(Reduction, values),
        OFFSET(Reduction, aside),
        OFFSET(Reduction, aside_home),
        OFFSET(Reduction, aside_bytes),
        OFFSET(Reduction, indices_bytes),
        OFFSET(Reduction, rows),
        OFFSET(Reduction, columns),
        OFFSET(Reduction, window),
        OFFSET(Reduction, kept),
        OFFSET(Reduction, from),
        OFFSET(Reduction, to),
        OFFSET(Reduction, shares),
        OFFSET(Reduction, blocks),
        OFFSET(Reduction, rounded_bits),
        OFFSET(Reduction, ranks),
        OFFSET(Reduction, quantises),
    };
    return layout.contains(name) ? layout.at(name) : -1;
}
