package dev.holdgate.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.Ped;
import dev.holdgate.Tensor;
import dev.holdgate.cli.tensorfile.TestFiles;
import dev.holdgate.region.Backends;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Steps that the tests of evidence share. */
final class Evidence {
    static final Intent ALLOWED = Intent.to("partner").purpose("search");

    private Evidence() {}

    /** Releases one tensor with the command, and returns its line. */
    static JsonNode released(Site site, Object... more) throws IOException {
        Object[] options = Stream.concat(Stream.of("--json"), Stream.of(more)).toArray();
        Run run = site.release(site.input(TestFiles.safetensors(64, "embedding")), options);
        run.assertExited(0);
        return run.json().getFirst();
    }

    static Egress serve(Ped ped) {
        return Egress.builder().backend(Backends.cpu()).ped(ped).build();
    }

    static Outcome release(Egress egress, Intent intent) {
        return egress.hold(Tensor.of(new float[] {1, 2}, 2), intent).release().join();
    }

    static Run audit(Site site, String command, Object... more) {
        return Run.holdgate(Stream.concat(Stream.of("audit", command, "--state", site.state()), Stream.of(more))
                .toArray());
    }

    static Run verify(Object receipt, Path keys, Path payload, String digestKey) {
        return Run.holdgate(
                "receipt", "verify", receipt, "--key", keys, "--payload", payload, "--digest-key", digestKey);
    }

    static Path exportKeys(Site site) throws IOException {
        Run run = Run.holdgate("keys", "export", "--state", site.state());
        run.assertExited(0);
        return Files.writeString(Files.createTempFile(site.root(), "log", ".pub"), run.out());
    }

    /** Returns a directory and everything under it, parents first. */
    static List<Path> tree(Path directory) throws IOException {
        try (Stream<Path> all = Files.walk(directory)) {
            return all.sorted(Comparator.naturalOrder()).toList();
        }
    }

    static Path copy(Path from, Path to) throws IOException {
        for (Path path : tree(from)) {
            if (Files.isDirectory(path) || Files.isRegularFile(path)) {
                Files.copy(path, to.resolve(from.relativize(path)), StandardCopyOption.COPY_ATTRIBUTES);
            }
        }
        return to;
    }

    /** Changes one bit of the last segment, and returns that file. */
    static Path damage(Site site) throws IOException {
        Path segment = tree(site.state().resolve("log")).getLast();
        byte[] bytes = Files.readAllBytes(segment);
        bytes[200] ^= 1;
        Files.write(segment, bytes);
        return segment;
    }

    /** Returns an intent with names that 0.1.0 accepted, and that its logs may therefore hold. */
    static Intent withOldNames(String purpose, String tenant) {
        return Intent.recorded("partner", purpose, null, tenant, ALLOWED.circumstances());
    }
}
