package dev.holdgate.format.sampling;

import dev.holdgate.data.LogprobLimit;
import dev.holdgate.format.digest.DigestKey;

/**
 * What to sample from one row of logits. The result depends on the logits and on these values alone.
 *
 * @param temperature 0 for greedy
 * @param topK 0 for all
 * @param position how many tokens the request has had, which is the generator's counter
 * @param key of the digest of the result
 */
public record Draw(
        float temperature, int topK, float topP, long seed, int position, LogprobLimit logprobs, DigestKey key) {}
