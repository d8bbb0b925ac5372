package dev.holdgate.ped.internal.audit;

import dev.holdgate.ped.internal.policy.source.PolicyText;
import org.jspecify.annotations.Nullable;

/**
 * What a log has of the policy of an epoch.
 *
 * @param text null if the segments at hand do not have it
 * @param reached whether the log has come to that epoch
 */
public record LoggedPolicy(long epoch, @Nullable PolicyText text, boolean reached) {}
