// The kernels, compiled for the CPU, by name.
#pragma once

#include <functional>
#include <map>
#include <string>

// Copies a kernel's arguments, as a launch does, and returns what each thread is to run.
using Binder = std::function<std::function<void()>(void** arguments)>;

const std::map<std::string, Binder>& kernel_table();
