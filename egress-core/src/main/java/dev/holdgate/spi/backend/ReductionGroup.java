package dev.holdgate.spi.backend;

import dev.holdgate.Refusal;
import dev.holdgate.format.digest.DigestKey;
import dev.holdgate.format.tensor.Plan;

/**
 * Reductions that run together where their bytes are. One thread adds them, and must then start it. Neither waits, but brief
 * work on the host is done at once.
 */
public interface ReductionGroup {
    /**
     * Returns the region of a result, which is {@linkplain Region#captured captured} once it is made and measured.
     * Unless this throws, the source is used up: it counts as closed, and is wiped before then.
     *
     * @param source a region that is captured and open
     */
    Region add(Region source, Plan plan, DigestKey key) throws Refusal;

    void start();
}
