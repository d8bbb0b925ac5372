// Decides when queued work runs.
#include <chrono>
#include <thread>
#include <utility>

#include "streams.h"

namespace {

// Every stream with unfinished work, even one that has been destroyed, and some that have since finished.
auto& active = *new std::vector<std::shared_ptr<Stream>>;
auto& hardware_queue_ends = *new std::map<std::pair<int, u32>, Mark>;
u64 serial = 0;

bool run_next(Stream& stream) {
    Work& work = stream.work.front();
    if (!std::ranges::all_of(work.after, &Mark::reach) || driver().sticky ||
        (driver().settings.busy && work.accessor.engine == Engine::KERNEL)) {
        return false;
    }
    memory.begin(work.accessor);
    if (!work.step()) {
        return false;
    }
    stream.work.pop_front();
    stream.finished++;
    return true;
}

// The legacy stream and the blocking streams of its device wait for each other.
bool waits_for(const Stream& stream, const Stream& other) {
    return stream.device == other.device && stream.ordering != other.ordering &&
           stream.ordering != Ordering::NON_BLOCKING && other.ordering != Ordering::NON_BLOCKING;
}

void pause_unlocked(std::unique_lock<std::mutex>& lock) {
    lock.unlock();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    lock.lock();
    run_ahead();
}

}  // namespace

bool Mark::reach() const {
    while (stream && stream->finished < position) {
        if (!run_next(*stream)) {
            return false;
        }
    }
    return true;
}

Status Mark::query() const {
    if (!stream) {
        return SUCCESS;
    }
    bool early = !driver().settings.eager && stream->finished < position && stream->asked < position;
    stream->asked = std::max(stream->asked, position);
    if (early || !reach() || driver().sticky) {
        return driver().sticky ? driver().sticky : NOT_READY;
    }
    driver().counters["synchronisations"] += stream->seen < position;
    stream->seen = std::max(stream->seen, position);
    return SUCCESS;
}

Status Mark::synchronise(std::unique_lock<std::mutex>& lock) const {
    driver().counters["synchronisations"]++;
    while (!reach() && !driver().sticky) {
        pause_unlocked(lock);
    }
    if (stream) {
        stream->seen = std::max(stream->seen, position);
    }
    return driver().sticky;
}

Mark end_of(const std::shared_ptr<Stream>& stream) {
    return {stream, stream->finished + stream->work.size()};
}

Status enqueue(const std::shared_ptr<Stream>& stream, Engine engine, Step step, Mark after) {
    if (stream->capturing) {
        return STREAM_CAPTURE_UNSUPPORTED;
    }
    std::erase_if(active, [](auto& other) { return other->work.empty(); });
    Work work{std::move(step), {stream->device, engine, ++serial}, {std::move(after)}};
    for (const auto& other : active) {
        if (waits_for(*stream, *other)) {
            work.after.push_back(end_of(other));
        }
    }
    Mark& queue_end = hardware_queue_ends[{stream->device, stream->hardware_queue}];
    if (driver().settings.shared_queues) {
        work.after.push_back(queue_end);
    }
    if (stream->work.empty()) {
        active.push_back(stream);
    }
    stream->work.push_back(std::move(work));
    queue_end = end_of(stream);
    run_ahead();
    return SUCCESS;
}

u64 last_serial() {
    return serial;
}

// One stream's work may open another's gate, so this goes round until nothing moves.
void run_ahead() {
    for (bool moved = driver().settings.eager; std::exchange(moved, false);) {
        for (const auto& stream : active) {
            while (!stream->work.empty() && run_next(*stream)) {
                moved = true;
            }
        }
    }
}

Status await_device(int device, u32 deadline_millis, std::unique_lock<std::mutex>& lock) {
    std::vector<Mark> ends;
    for (const auto& stream : active) {
        if (stream->device == device) {
            ends.push_back(end_of(stream));
        }
    }
    auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(deadline_millis);
    for (;; pause_unlocked(lock)) {
        std::erase_if(ends, [](const Mark& end) { return end.reach(); });
        if (ends.empty() || driver().sticky) {
            return driver().sticky;
        }
        if (std::chrono::steady_clock::now() >= deadline) {
            driver().hung = true;
            return LAUNCH_TIMEOUT;
        }
    }
}

void discard_work() {
    for (const auto& stream : std::exchange(active, {})) {
        stream->finished += stream->work.size();
        stream->work.clear();
    }
}
