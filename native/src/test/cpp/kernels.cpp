// Compiles the kernels' source for the CPU.
#include "kernels.h"

#include <tuple>
#include <type_traits>

#include "fibers.h"
#include "intrinsics.h"
#include "memory.h"
#include "shared_memory.h"

#define TEXT(token) #token
#define LINE_TEXT(line) TEXT(line)

#define __global__
#define __device__
#define __shared__ SHARED_VARIABLE
#define __grid_constant__ &
#define __launch_bounds__(...)
#define __syncthreads() barrier(__FILE__ ":" LINE_TEXT(__LINE__))

#include "kernels.cu"
#include "probes.cuh"

namespace {

constexpr size_t MAX_PARAMETER_BYTES = 4096;

template <typename... Values>
constexpr size_t parameter_bytes() {
    size_t end = 0;
    ((end = round_up(end, alignof(Values)) + sizeof(Values)), ...);
    return end;
}

// A __grid_constant__ parameter is a reference here, so all the threads read one copy.
template <typename... Parameters>
Binder binder(void (*kernel)(Parameters...)) {
    static_assert(parameter_bytes<std::decay_t<Parameters>...>() <= MAX_PARAMETER_BYTES,
                  "a kernel's parameters must fit in 4096 bytes");
    return [=](void** arguments) {
        std::tuple<std::decay_t<Parameters>...> values;
        std::apply([&](auto&... value) { (std::memcpy(&value, *arguments++, sizeof(value)), ...); }, values);
        return [=] { std::apply(kernel, values); };
    };
}

}  // namespace

#define KERNEL(name) {#name, binder(name)},

const std::map<std::string, Binder>& kernel_table() {
    static const auto& table = *new std::map<std::string, Binder>{
#include "kernel_names.h"
        KERNEL(probe_copy) KERNEL(probe_parameter) KERNEL(probe_shared) KERNEL(probe_barrier)};
    return table;
}
