// The host sees an allocation or a free as soon as it is queued, and the device when its stream gets there.
#include "pools.h"

#include <sys/mman.h>

#include "ipc.h"
#include "memory.h"
#include "streams.h"

namespace {

// A block has room to spare, so that a later and larger allocation can have the same address.
constexpr u64 BLOCK_UNIT_BYTES = 32 << 20;

// One allocation from a block. Several of a block's may be queued at once, one after another on a stream.
struct Lease {
    u64 last_serial = UINT64_MAX;
    bool begun = false;
    bool ended = false;
};

struct Block {
    Allocation* allocation;
    u64 capacity;
    std::shared_ptr<Lease> latest;
    std::weak_ptr<Stream> freed_on;
    u64 freed_at = 0;  // The serial of the last work before its latest free.
};

auto& blocks = *new std::map<u64, Block>;
char pools[MAX_DEVICES];

// Takes the block that this stream freed last, of those that are large enough.
Block* reuse_block(u64 length, const std::shared_ptr<Stream>& stream) {
    Block* best = nullptr;
    for (auto& [address, block] : blocks) {
        if (block.freed_on.lock() == stream && block.capacity >= length && (!best || block.freed_at > best->freed_at)) {
            best = &block;
        }
    }
    return best;
}

Block* new_block(u64 length, int device) {
    u64 capacity = round_up(length, BLOCK_UNIT_BYTES);
    u8* bytes = length <= CAPACITY_BYTES ? new_bytes(capacity) : nullptr;
    u64 address = bytes ? new_addresses(capacity, PAGE_BYTES) : 0;
    if (address == 0) {
        return nullptr;
    }
    Allocation& made = memory.allocations[address] = {address, 0, 0, bytes, Kind::POOLED, device};
    made.access[device] = READ_WRITE;
    return &(blocks[address] = {&made, capacity, {}, {}});
}

void end_lease(Block& block, Lease& lease) {
    lease.ended = true;
    block.allocation->length = 0;
    madvise(block.allocation->bytes, block.capacity, MADV_DONTNEED);
}

void forget(Block& block) {
    block.allocation->known_length = 0;
    driver().counters["allocations"]--;
}

Status free_unpooled(Allocation& allocation, const std::shared_ptr<Stream>& stream) {
    if (Status status = allocation.kind == Kind::DEVICE ? withdraw_export(allocation.address) : INVALID_VALUE) {
        return status;
    }
    allocation.known_length = 0;
    allocation.last_serial = last_serial();
    driver().counters["allocations"]--;
    return enqueue(stream, Engine::COPY, [&allocation] {
        munmap(allocation.bytes, allocation.length);
        memory.allocations.erase(u64(allocation.address));
        return true;
    });
}

}  // namespace

void* pool_of(int device) {
    return &pools[device];
}

Status free_to_pool_now(u64 address) {
    Block& block = blocks.at(address);
    forget(block);
    end_lease(block, *block.latest);
    return SUCCESS;
}

EXPORT Status cuMemAllocAsync(u64* address, u64 length, void* handle) {
    ENTER(CONTEXT);
    FIND_STREAM(handle);
    if (length == 0 || stream->capturing) {
        return length == 0 ? INVALID_VALUE : STREAM_CAPTURE_UNSUPPORTED;
    }
    Block* block = reuse_block(length, stream);
    if (!block && !(block = new_block(length, stream->device))) {
        return OUT_OF_MEMORY;
    }
    Allocation* allocation = block->allocation;
    block->freed_on.reset();
    block->latest = std::make_shared<Lease>();
    allocation->known_length = length;
    driver().counters["allocations"]++;
    *address = allocation->address;
    return enqueue(stream, Engine::COPY, [=, lease = block->latest] {
        if (!lease->ended) {
            lease->begun = true;
            allocation->length = length;
            allocation->last_serial = lease->last_serial;
            dirty(allocation->bytes, length);
        }
        return true;
    });
}

// Work that is queued after this call may not touch the memory, on any stream, even if it runs before the free does.
EXPORT Status cuMemFreeAsync(u64 address, void* handle) {
    ENTER(CONTEXT);
    FIND_STREAM(handle);
    Allocation* found = memory.find(address, 1);
    if (!found || found->address != address || stream->capturing) {
        return stream->capturing ? STREAM_CAPTURE_UNSUPPORTED : INVALID_VALUE;
    }
    if (found->kind != Kind::POOLED) {
        return free_unpooled(*found, stream);
    }
    Block* block = &blocks.at(address);
    forget(*block);
    block->freed_on = stream;
    block->freed_at = block->latest->last_serial = last_serial();
    if (block->latest->begun) {
        block->allocation->last_serial = last_serial();
    }
    return enqueue(stream, Engine::COPY, [=, lease = block->latest] {
        if (!lease->begun) {
            fault(ILLEGAL_ADDRESS);
        }
        end_lease(*block, *lease);
        return true;
    });
}
