// Ranges of addresses that are reserved first, and then backed chunk by chunk. No call here waits for queued work.
#include <sys/mman.h>

#include <bit>

#include "memory.h"

// CUmemLocation.
struct Location {
    int type;
    int id;
};

// The start of CUmemAllocationProp.
struct ChunkProperties {
    int type;
    int handle_types;
    Location location;
};

// CUmemAccessDesc.
struct AccessGrant {
    Location location;
    u32 flags;
};

namespace {

constexpr int ALLOCATION_TYPE_PINNED = 1;
constexpr int LOCATION_TYPE_DEVICE = 1;

// It lasts until its handle is released and its last mapping is gone.
struct Chunk {
    u64 length;
    int device;
    u64 mappings = 0;
    bool released = false;
};

// A chunk's handle is the pointer to its bytes.
auto& chunks = *new std::map<u8*, Chunk>;

Status check(Location location) {
    return location.type != LOCATION_TYPE_DEVICE ? INVALID_VALUE : is_device(location.id) ? SUCCESS : INVALID_DEVICE;
}

Status check(const ChunkProperties* properties) {
    return properties && properties->type == ALLOCATION_TYPE_PINNED ? check(properties->location) : INVALID_VALUE;
}

void free_if_unused(u8* handle) {
    if (const Chunk& chunk = chunks.at(handle); chunk.released && chunk.mappings == 0) {
        munmap(handle, chunk.length);
        chunks.erase(handle);
        driver().counters["allocations"]--;
    }
}

bool has_mappings(u64 address, u64 length) {
    auto next = memory.allocations.lower_bound(address);
    return memory.find(address, 1) || (next != memory.allocations.end() && next->first < address + length);
}

// Returns the mappings that make up a range, or none unless they cover it exactly.
std::vector<Allocation*> whole_mappings(u64 address, u64 length) {
    std::vector<Allocation*> mappings;
    for (u64 end = address + length; address != end; address += mappings.back()->length) {
        Allocation* found = memory.find(address, 1);
        if (!found || found->kind != Kind::CHUNK || found->address != address || found->length > end - address) {
            return {};
        }
        mappings.push_back(found);
    }
    return mappings;
}

}  // namespace

EXPORT Status cuMemGetAllocationGranularity(u64* granularity, const ChunkProperties* properties, u32 option) {
    ENTER(INIT);
    *granularity = GRANULE_BYTES;
    return option <= 1 ? check(properties) : INVALID_VALUE;
}

// The address that is asked for is only a hint, and is never granted.
EXPORT Status cuMemAddressReserve(u64* address, u64 length, u64 alignment, u64 hint, u64 flags) {
    ENTER(INIT);
    if (length == 0 || length % PAGE_BYTES != 0 || hint % PAGE_BYTES != 0 || std::popcount(alignment) > 1 || flags) {
        return INVALID_VALUE;
    }
    if ((*address = new_addresses(length, std::max(alignment, GRANULE_BYTES))) == 0) {
        return OUT_OF_MEMORY;
    }
    memory.reservations[*address] = length;
    driver().counters["allocations"]++;
    return SUCCESS;
}

EXPORT Status cuMemAddressFree(u64 address, u64 length) {
    ENTER(INIT);
    auto found = memory.reservations.find(address);
    if (found == memory.reservations.end() || found->second != length || has_mappings(address, length)) {
        return INVALID_VALUE;
    }
    memory.reservations.erase(found);
    driver().counters["allocations"]--;
    return SUCCESS;
}

EXPORT Status cuMemCreate(u8** handle, u64 length, const ChunkProperties* properties, u64 flags) {
    ENTER(INIT);
    if (Status status = length == 0 || length % GRANULE_BYTES != 0 || flags ? INVALID_VALUE : check(properties)) {
        return status;
    }
    if (!(*handle = new_bytes(length))) {
        return OUT_OF_MEMORY;
    }
    dirty(*handle, length);
    chunks[*handle] = {length, properties->location.id};
    driver().counters["allocations"]++;
    return SUCCESS;
}

EXPORT Status cuMemRelease(u8* handle) {
    ENTER(INIT);
    if (!chunks.contains(handle) || chunks.at(handle).released) {
        return INVALID_VALUE;
    }
    chunks.at(handle).released = true;
    free_if_unused(handle);
    return SUCCESS;
}

EXPORT Status cuMemMap(u64 address, u64 length, u64 offset, u8* handle, u64 flags) {
    ENTER(INIT);
    auto chunk = chunks.find(handle);
    if (chunk == chunks.end() || chunk->second.released || length != chunk->second.length || offset || flags ||
        address % GRANULE_BYTES != 0 || !memory.find_reservation(address, length) || has_mappings(address, length)) {
        return INVALID_VALUE;
    }
    chunk->second.mappings++;
    memory.allocations[address] = {address, length, length, handle, Kind::CHUNK, chunk->second.device};
    return SUCCESS;
}

EXPORT Status cuMemUnmap(u64 address, u64 length) {
    ENTER(INIT);
    std::vector<Allocation*> mappings = whole_mappings(address, length);
    for (const Allocation* mapping : mappings) {
        u8* handle = memory.allocations.extract(mapping->address).mapped().bytes;
        chunks.at(handle).mappings--;
        free_if_unused(handle);
    }
    return mappings.empty() ? INVALID_VALUE : SUCCESS;
}

EXPORT Status cuMemSetAccess(u64 address, u64 length, const AccessGrant* grants, u64 count) {
    ENTER(INIT);
    std::vector<Allocation*> mappings = whole_mappings(address, length);
    if (mappings.empty() || count == 0) {
        return INVALID_VALUE;
    }
    for (const AccessGrant* grant = grants; grant < grants + count; grant++) {
        bool known = grant->flags == NO_ACCESS || grant->flags == READ || grant->flags == READ_WRITE;
        if (Status status = known ? check(grant->location) : INVALID_VALUE) {
            return status;
        }
        for (Allocation* mapping : mappings) {
            mapping->access[grant->location.id] = Access(grant->flags);
        }
    }
    return SUCCESS;
}

// cuda.h defines this only for what cuMemMap has mapped.
EXPORT Status cuMemGetAccess(u64* flags, const Location* location, u64 address) {
    ENTER(INIT);
    const Allocation* found = memory.find(address, 1);
    Status status = found && found->kind == Kind::CHUNK ? check(*location) : INVALID_VALUE;
    if (status == SUCCESS) {
        *flags = found->access[location->id];
    }
    return status;
}
