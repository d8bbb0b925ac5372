package dev.holdgate.ped.internal.log;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What an owner needs to write a log.
 *
 * @param segmentBytes the size past which a new segment is started
 * @param outsideCheckpoint a file to keep a copy of the latest checkpoint in
 * @param checkpointBeside whether to keep a {@link SiblingCheckpoint} too
 */
public record LogSettings(
        LogFiles files,
        SigningKeys keys,
        long segmentBytes,
        @Nullable Path outsideCheckpoint,
        boolean checkpointBeside) {}
