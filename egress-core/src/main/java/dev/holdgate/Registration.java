package dev.holdgate;

/** A buffer that the GPU may write to directly. See {@link Egress#register}. */
public interface Registration extends AutoCloseable {
    /**
     * Waits for the copies that are under way, and unlocks the buffer. It stays usable as a destination. Closing the
     * controller does this too, and it can be repeated.
     */
    @Override
    void close();
}
