#include "shared_memory.h"

// The linker defines these for a section whose name is an identifier.
extern "C" u8 __start_shared_memory[], __stop_shared_memory[];

namespace {

using Word [[gnu::may_alias]] = u64;

constexpr u8 POISON = 0xCD;
constexpr u64 POISON_WORD = POISON * 0x0101010101010101ull;

[[gnu::no_sanitize_address]] u64 poison_bytes(volatile u8* byte, const u8* end) {
    u64 residue = 0;
    for (; byte < end; byte++) {
        u8 left = *byte;
        residue += left != 0 && left != POISON;
        *byte = POISON;
    }
    return residue;
}

[[gnu::constructor]] void poison_at_load() {
    poison_shared_memory();
}

}  // namespace

// This crosses the gaps that ASan puts between the variables.
[[gnu::no_sanitize_address]] u64 poison_shared_memory() {
    u64 residue = 0;
    u8* next = __start_shared_memory;
    for (; next + sizeof(Word) <= __stop_shared_memory; next += sizeof(Word)) {
        Word& word = *reinterpret_cast<Word*>(next);
        if (word == 0) {
            word = POISON_WORD;
        } else if (word != POISON_WORD) {
            residue += poison_bytes(next, next + sizeof(Word));
        }
    }
    return residue + poison_bytes(next, __stop_shared_memory);
}
