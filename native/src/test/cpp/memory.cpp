#include "memory.h"

#include <sys/mman.h>

#include <algorithm>

namespace {

constexpr u64 DIRTY_BYTES = 4 << 20;
constexpr u64 RECORDED_BYTES = 4 << 20;

u8* map(u64 length, int protection) {
    void* mapped = mmap(nullptr, length, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return mapped == MAP_FAILED ? nullptr : static_cast<u8*>(mapped);
}

bool permits(const Allocation& allocation, const Accessor& work, Access wanted) {
    u32 granted = allocation.access[work.device];
    if (work.engine == Engine::COPY) {
        granted |= allocation.access[allocation.device];
    }
    return (granted & wanted) == wanted && work.serial <= allocation.last_serial;
}

}  // namespace

const Allocation Memory::NONE;

// Addresses are never given back, so a use after free always faults. A spare page follows each range.
u64 new_addresses(u64 length, u64 alignment) {
    return round_up(reinterpret_cast<u64>(map(length + alignment, PROT_NONE)), alignment);
}

u8* new_bytes(u64 length) {
    return length <= CAPACITY_BYTES ? map(length, PROT_READ | PROT_WRITE) : nullptr;
}

void dirty(u8* bytes, u64 length) {
    std::memset(bytes, 0xA5, std::min(length, DIRTY_BYTES));
}

Allocation* Memory::adopt(u8* bytes, u64 length, Kind kind) {
    u64 offset = reinterpret_cast<u64>(bytes) % PAGE_BYTES;
    u64 page = bytes && bytes != MAP_FAILED ? new_addresses(offset + length, PAGE_BYTES) : 0;
    if (page == 0) {
        return nullptr;
    }
    Allocation& made = allocations[page + offset] = {page + offset, length, length, bytes, kind, current_device()};
    for (int device = 0; device < MAX_DEVICES; device++) {
        made.access[device] = device == made.device || !made.is_on_device() ? READ_WRITE : NO_ACCESS;
    }
    driver().counters["allocations"]++;
    driver().counters["pinned_bytes"] += made.is_pinned() ? length : 0;
    return &made;
}

void Memory::release(u64 address) {
    Allocation allocation = allocations.extract(address).mapped();
    if (allocation.kind != Kind::REGISTERED) {
        munmap(allocation.bytes, allocation.length);
    }
    driver().counters["allocations"]--;
    driver().counters["pinned_bytes"] -= allocation.is_pinned() ? allocation.length : 0;
}

Allocation* Memory::below(u64 address) {
    auto after = allocations.upper_bound(address);
    return after == allocations.begin() ? nullptr : &std::prev(after)->second;
}

Allocation* Memory::find(u64 address, u64 count) {
    Allocation* found = below(address);
    u64 offset = found ? address - found->address : 0;
    return found && offset < found->known_length && count <= found->known_length - offset ? found : nullptr;
}

Allocation* Memory::find_pinned(const void* host, u64 count) {
    for (auto& [address, allocation] : allocations) {
        u64 offset = reinterpret_cast<u64>(host) - reinterpret_cast<u64>(allocation.bytes);
        if (allocation.is_pinned() && allocation.holds(address + offset, count)) {
            return &allocation;
        }
    }
    return nullptr;
}

const std::pair<const u64, u64>* Memory::find_reservation(u64 address, u64 count) const {
    auto after = reservations.upper_bound(address);
    if (after == reservations.begin()) {
        return nullptr;
    }
    auto& [start, length] = *std::prev(after);
    return address - start < length && count <= length - (address - start) ? &*std::prev(after) : nullptr;
}

void Memory::begin(Accessor work) {
    accessor = work;
    std::ranges::fill(recent, &NONE);
}

const Allocation* Memory::reach_another(u64 address, u64 count, bool writing) {
    const Allocation* found = below(address);
    if (!found || !found->holds(address, count) || !permits(*found, accessor, writing ? READ_WRITE : READ)) {
        fault(ILLEGAL_ADDRESS);
        return nullptr;
    }
    return recent[writing] = found;
}

void Memory::note_crossing(const void* bytes, u64 count) {
    bytes_to_host += count;
    const u8* first = static_cast<const u8*>(bytes);
    u64 room = RECORDED_BYTES - first_bytes_to_host.size();
    first_bytes_to_host.insert(first_bytes_to_host.end(), first, first + std::min(count, room));
}
