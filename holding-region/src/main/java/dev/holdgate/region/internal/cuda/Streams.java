package dev.holdgate.region.internal.cuda;

import dev.holdgate.cuda.internal.driver.Stream;

/**
 * The four streams that all of the device's own work shares. A GPU has eight hardware queues by default, and streams
 * that share a queue wait for each other. None of these ever waits for a producer.
 *
 * @param small all work on small acts. It is urgent, so that a large act cannot keep it from the GPU.
 * @param large kernels on large acts
 * @param copies copies of large acts across the bus, which run beside those kernels
 * @param wipes what nobody waits for
 */
record Streams(Stream small, Stream large, Stream copies, Stream wipes) {
    Stream forKernels(Size size) {
        return size == Size.SMALL ? small : large;
    }

    Stream forCopies(Size size) {
        return size == Size.SMALL ? small : copies;
    }
}
