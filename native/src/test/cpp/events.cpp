// An event is recorded only on a stream of its own context. Any stream may wait for it, and any context may query it.
#include "streams.h"

namespace {

struct Event {
    int device;
    Mark mark;
};

auto& events = *new std::map<void*, Event>;

bool nothing() {
    return true;
}

}  // namespace

EXPORT Status cuEventCreate(void** event, u32) {
    ENTER(CONTEXT);
    events[*event = new_handle()] = {current_device(), {}};
    return SUCCESS;
}

EXPORT Status cuEventDestroy_v2(void* event) {
    ENTER(CONTEXT);
    if (events.erase(event) == 0) {
        return INVALID_HANDLE;
    }
    driver().counters["handles"]--;
    return SUCCESS;
}

EXPORT Status cuEventRecord(void* event, void* handle) {
    ENTER(CONTEXT);
    FIND_STREAM(handle);
    if (!events.contains(event) || events[event].device != stream->device) {
        return INVALID_HANDLE;
    }
    Status status = enqueue(stream, Engine::COPY, nothing);
    if (status == SUCCESS) {
        events[event].mark = end_of(stream);
    }
    return status;
}

EXPORT Status cuStreamWaitEvent(void* handle, void* event, u32) {
    ENTER(CONTEXT);
    FIND_STREAM(handle);
    return events.contains(event) ? enqueue(stream, Engine::COPY, nothing, events[event].mark) : INVALID_HANDLE;
}

EXPORT Status cuEventQuery(void* event) {
    ENTER(NO_CAPTURE);
    return events.contains(event) ? events[event].mark.query() : INVALID_HANDLE;
}
