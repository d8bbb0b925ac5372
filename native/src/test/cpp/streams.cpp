// The driver's functions for streams.
#include "streams.h"

#include <array>
#include <utility>

namespace {

constexpr u32 STREAM_NON_BLOCKING = 1;
constexpr u64 STREAM_PER_THREAD = 2;

auto& streams = *new std::map<void*, std::shared_ptr<Stream>>;

bool is_default(void* handle) {
    return reinterpret_cast<u64>(handle) <= STREAM_PER_THREAD;
}

// The default streams have the first queue.
u32 emptiest_hardware_queue(int device) {
    std::array<u32, HARDWARE_QUEUES> users{1};
    for (const auto& [handle, stream] : streams) {
        users[stream->hardware_queue] += stream->device == device;
    }
    return std::ranges::min_element(users) - users.begin();
}

}  // namespace

void* new_handle() {
    static u64 last = 0x1000;
    driver().counters["handles"]++;
    return reinterpret_cast<void*>(last += 16);
}

std::shared_ptr<Stream> stream_of(void* handle) {
    using Defaults = std::array<std::shared_ptr<Stream>, MAX_DEVICES>;
    static Defaults& legacy = *new Defaults;
    thread_local Defaults own;
    if (!is_default(handle)) {
        return streams.contains(handle) ? streams[handle] : nullptr;
    }
    bool per_thread = reinterpret_cast<u64>(handle) == STREAM_PER_THREAD;
    auto& stream = (per_thread ? own : legacy)[current_device()];
    if (!stream) {
        stream.reset(new Stream{current_device(), per_thread ? Ordering::BLOCKING : Ordering::LEGACY});
    }
    return stream;
}

EXPORT Status cuStreamCreateWithPriority(void** handle, u32 flags, int) {
    ENTER(CONTEXT);
    if (flags > STREAM_NON_BLOCKING) {
        return INVALID_VALUE;
    }
    Ordering ordering = flags == STREAM_NON_BLOCKING ? Ordering::NON_BLOCKING : Ordering::BLOCKING;
    u32 hardware_queue = emptiest_hardware_queue(current_device());
    streams[*handle = new_handle()].reset(new Stream{current_device(), ordering, hardware_queue});
    driver().raise("most_streams", ++driver().counters["streams"]);
    return SUCCESS;
}

EXPORT Status cuStreamCreate(void** handle, u32 flags) {
    return cuStreamCreateWithPriority(handle, flags, 0);
}

// Work that is queued on it still runs.
EXPORT Status cuStreamDestroy_v2(void* handle) {
    ENTER(CONTEXT);
    if (streams.erase(handle) == 0) {
        return INVALID_HANDLE;
    }
    driver().counters["handles"]--;
    driver().counters["streams"]--;
    return SUCCESS;
}

EXPORT Status cuStreamGetCtx(void* handle, void** context) {
    ENTER(INIT);
    if (is_default(handle)) {
        *context = current_context();
        return *context ? SUCCESS : INVALID_CONTEXT;
    }
    FIND_STREAM(handle);
    *context = primary_context(stream->device);
    return SUCCESS;
}

EXPORT Status cuStreamQuery(void* handle) {
    ENTER(NO_CAPTURE);
    FIND_STREAM(handle);
    return end_of(stream).query();
}

EXPORT Status cuStreamSynchronize(void* handle) {
    ENTER(NO_CAPTURE);
    FIND_STREAM(handle);
    return end_of(stream).synchronise(lock);
}

EXPORT Status cuCtxSynchronize() {
    ENTER(NO_CAPTURE);
    driver().counters["synchronisations"]++;
    return await_device(current_device(), UINT32_MAX, lock);
}

// Tests hold a producer back with this, here as on a real GPU.
EXPORT Status cuStreamWaitValue32_v2(void* handle, u64 address, u32 value, u32) {
    ENTER(CONTEXT);
    FIND_STREAM(handle);
    return enqueue(stream, Engine::COPY, [=] { return int(load<u32>(address) - value) >= 0; });
}

EXPORT Status cuStreamIsCapturing(void* handle, int* status) {
    ENTER(CONTEXT);
    FIND_STREAM(handle);
    *status = stream->capturing;
    return SUCCESS;
}

EXPORT Status cuStreamBeginCapture_v2(void* handle, int) {
    ENTER(CONTEXT);
    FIND_STREAM(handle);
    driver().captures += !std::exchange(stream->capturing, true);
    return SUCCESS;
}

EXPORT Status cuStreamEndCapture(void* handle, void** graph) {
    ENTER(CONTEXT);
    FIND_STREAM(handle);
    driver().captures -= std::exchange(stream->capturing, false);
    *graph = nullptr;
    return SUCCESS;
}
