package dev.holdgate.bench;

import dev.holdgate.Egress;
import dev.holdgate.Outcome;
import dev.holdgate.Release;
import dev.holdgate.ped.EmbeddedPed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A controller with a real log in a temporary directory, for programs that need more than a {@link Gate} has. */
public record Deployment(Scratch scratch, EmbeddedPed ped, Egress egress) implements AutoCloseable {
    /** Takes a builder that lacks only its PED. */
    public static Deployment start(String policy, Egress.Builder builder) throws IOException {
        Scratch scratch = Scratch.create();
        Path policyFile = Files.writeString(scratch.resolve("policy.yaml"), policy);
        EmbeddedPed ped = EmbeddedPed.open(policyFile, scratch.resolve("state"));
        return new Deployment(scratch, ped, builder.ped(ped).build());
    }

    /** Waits for an act, and throws unless it was released. */
    public static void requireReleased(Release release) {
        if (!(release.join() instanceof Outcome.Released)) {
            throw new IllegalStateException("an act was not released: " + release.join());
        }
    }

    /** Deletes the segments of the log that may be archived: all but the newest two, oldest first. */
    public void deleteOldSegments() throws IOException {
        try (Stream<Path> files = Files.list(scratch.resolve("state/log"))) {
            List<Path> segments = files.filter(file -> file.toString().endsWith(".seg"))
                    .sorted()
                    .toList();
            for (Path segment : segments.subList(0, Math.max(0, segments.size() - 2))) {
                Files.deleteIfExists(segment);
            }
        }
    }

    @Override
    public void close() throws IOException {
        try (scratch) {
            egress.close();
        }
    }
}
