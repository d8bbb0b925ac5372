/** Holds the outputs of DJL's PyTorch engine from PyTorch's own memory, on the CPU or a GPU. */
@NullMarked
package dev.holdgate.djl;

import org.jspecify.annotations.NullMarked;
