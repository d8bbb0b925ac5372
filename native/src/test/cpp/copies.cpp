// An asynchronous copy refuses pageable memory, which a real driver would quietly stage in a buffer of its own. Each
// range is checked when the work is queued, and again when it runs.
#include "memory.h"
#include "streams.h"

namespace {

bool is_known(u64 address, u64 count) {
    return memory.find(address, count) || memory.find_reservation(address, count);
}

// Returns the device address of pinned memory, or 0.
u64 pinned_address(const u8* host, u64 count) {
    const Allocation* found = memory.find_pinned(host, count);
    return found ? found->address + (host - found->bytes) : 0;
}

// Visits a range mapping by mapping, until its end or a fault.
void for_each_piece(u64 address, u64 count, bool writing, auto visit) {
    for (u64 done = 0; done < count && !driver().sticky;) {
        if (const Allocation* found = memory.reach(address + done, 1, 1, writing)) {
            u64 piece = std::min(count - done, found->address + found->length - (address + done));
            visit(*found, found->at(address + done), done, piece);
            done += piece;
        }
    }
}

void write_bytes(u64 to, const u8* bytes, u64 count, bool from_device) {
    for_each_piece(to, count, true, [=](const Allocation& target, u8* into, u64 offset, u64 piece) {
        std::memmove(into, bytes + offset, piece);
        if (target.is_pinned() || (from_device && !target.is_on_device())) {
            memory.note_crossing(into, piece);
        }
    });
}

Status copy(u64 to, u64 from, u64 count, void* handle) {
    FIND_STREAM(handle);
    if (!is_known(to, count) || !is_known(from, count)) {
        return INVALID_VALUE;
    }
    return enqueue(stream, Engine::COPY, [=] {
        for_each_piece(from, count, false, [=](const Allocation& source, u8* bytes, u64 offset, u64 piece) {
            write_bytes(to + offset, bytes, piece, source.is_on_device());
        });
        return true;
    });
}

}  // namespace

EXPORT Status cuMemcpyHtoDAsync_v2(u64 address, const u8* host, u64 count, void* stream) {
    ENTER(CONTEXT);
    return copy(address, pinned_address(host, count), count, stream);
}

EXPORT Status cuMemcpyDtoHAsync_v2(u8* host, u64 address, u64 count, void* stream) {
    ENTER(CONTEXT);
    return copy(pinned_address(host, count), address, count, stream);
}

EXPORT Status cuMemcpyDtoDAsync_v2(u64 to, u64 from, u64 count, void* stream) {
    ENTER(CONTEXT);
    return copy(to, from, count, stream);
}

// As with the real one, it returns once the bytes are staged, before they have arrived.
EXPORT Status cuMemcpyHtoD_v2(u64 address, const u8* host, u64 count) {
    ENTER(NO_CAPTURE);
    if (!is_known(address, count)) {
        return INVALID_VALUE;
    }
    return enqueue(stream_of(nullptr), Engine::COPY, [=, staged = std::vector(host, host + count)] {
        write_bytes(address, staged.data(), count, false);
        return true;
    });
}

EXPORT Status cuMemsetD8Async(u64 address, u8 value, u64 count, void* handle) {
    ENTER(CONTEXT);
    FIND_STREAM(handle);
    if (!is_known(address, count)) {
        return INVALID_VALUE;
    }
    return enqueue(stream, Engine::KERNEL, [=] {
        for_each_piece(address, count, true,
                       [=](const Allocation&, u8* bytes, u64, u64 piece) { std::memset(bytes, value, piece); });
        return true;
    });
}
