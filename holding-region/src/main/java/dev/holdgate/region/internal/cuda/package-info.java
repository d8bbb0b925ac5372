/**
 * A GPU as the device under a pool: the host's side of the kernels in {@code native}.
 *
 * <ul>
 *   <li>Snapshot: {@code gather} copies a view, or a tensor on its producer's stream. Others are copied as they are
 *       measured.
 *   <li>First measurement: {@code measure_small} up to 64 KiB, or {@code measure_large} and {@code merge_nodes}. Only a
 *       record of 48 bytes crosses to the host.
 *   <li>Reduction: {@code reduce}, with the first measurement of its result straight behind it.
 *   <li>Release: {@code measure_small} or {@code check_pieces} measures again, and only matching bytes cross. For a
 *       sealed release, {@code chacha20_poly1305} encrypts them first.
 *   <li>Decoding: {@code sample_rows} runs on the engine's stream, and {@code release_samples} copies a row once its
 *       authority is consumed.
 *   <li>End: {@code wipe} zeroes the region.
 * </ul>
 *
 * <p>Every kernel wipes its shared memory. A driver that compiles one to use local memory is refused, since a key or an
 * output would stay there.
 *
 * <p>It uses four streams, and up to three more while it waits for events. That fits a GPU's default of eight hardware
 * queues, so {@code CUDA_DEVICE_MAX_CONNECTIONS} needs no change.
 */
@NullMarked
package dev.holdgate.region.internal.cuda;

import org.jspecify.annotations.NullMarked;
