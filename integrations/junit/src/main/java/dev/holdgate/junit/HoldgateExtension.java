package dev.holdgate.junit;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Egress;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.region.Backends;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Gives each test a real controller on the CPU, with a new state that is deleted afterwards. So no budget or revocation
 * passes from one test to the next. Put it in an instance field with {@code @RegisterExtension}, and use it from
 * {@code @BeforeEach} to {@code @AfterEach}, on any thread.
 */
public final class HoldgateExtension implements BeforeEachCallback, AfterEachCallback {
    private final PolicySource policy;
    private final Consumer<Egress.Builder> settings;
    private volatile @Nullable Path directory;
    private volatile @Nullable Running running;

    private interface PolicySource {
        Path fileIn(Path directory) throws IOException;
    }

    private record Running(Egress egress, EmbeddedPed ped, ActRecorder recorder) {}

    private HoldgateExtension(PolicySource policy, Consumer<Egress.Builder> settings) {
        this.policy = policy;
        this.settings = settings;
    }

    /** Takes the text of a policy. Its relative paths start at the test's own {@link #directory}. */
    public static HoldgateExtension withPolicy(String yaml) {
        requireNonNull(yaml, "yaml");
        return new HoldgateExtension(directory -> Files.writeString(directory.resolve("policy.yaml"), yaml), _ -> {});
    }

    /** Takes a policy where it lies, such as the one that you deploy. Its relative paths start at its own directory. */
    public static HoldgateExtension withPolicyFile(Path file) {
        requireNonNull(file, "file");
        return new HoldgateExtension(_ -> file, _ -> {});
    }

    /** Returns a copy that also sets up each controller like this, as with a destination, a timeout or another backend. */
    public HoldgateExtension configure(Consumer<Egress.Builder> more) {
        return new HoldgateExtension(policy, settings.andThen(more));
    }

    /** Returns this test's controller. */
    public Egress egress() {
        return duringTest(running).egress;
    }

    /** Returns its PED, with which a test can revoke and review. */
    public EmbeddedPed ped() {
        return duringTest(running).ped;
    }

    /** Returns this test's acts so far, as {@link ActRecorder#acts} does. */
    public Acts acts() {
        return duringTest(running).recorder.acts();
    }

    /** Returns this test's temporary directory. The state is in its {@code state}. */
    public Path directory() {
        return duringTest(directory);
    }

    private static <T> T duringTest(@Nullable T part) {
        if (part == null) {
            throw new IllegalStateException("there is a controller only while a test runs: put @RegisterExtension on"
                    + " the extension's field, and use it in @BeforeEach or in a test");
        }
        return part;
    }

    @Override
    public synchronized void beforeEach(ExtensionContext context) throws IOException {
        if (directory != null) {
            throw new IllegalStateException(
                    "tests that run at once cannot share a HoldgateExtension: give each its own, in an instance field");
        }
        Path made = Files.createTempDirectory("holdgate");
        directory = made;
        context.getStore(namespace(context)).put(this, made.toString());
        Egress.Builder builder = Egress.builder().backend(Backends.cpu());
        settings.accept(builder);
        EmbeddedPed ped = EmbeddedPed.open(policy.fileIn(made), made.resolve("state"));
        Egress egress = builder.ped(ped).build();
        running = new Running(egress, ped, ActRecorder.on(egress));
    }

    /** Closes the controller, and fails the test if a fault has latched it shut: every denial was then for that reason. */
    @Override
    public synchronized void afterEach(ExtensionContext context) throws IOException {
        if (context.getStore(namespace(context)).remove(this) == null) {
            return;
        }
        Running ended = running;
        Path made = directory();
        running = null;
        directory = null;
        try (Egress egress = ended == null ? null : ended.egress) {
            if (egress != null && egress.fault().isPresent()) {
                throw new AssertionError(
                        "the controller latched shut", egress.fault().get());
            }
        } finally {
            delete(made);
        }
    }

    private static ExtensionContext.Namespace namespace(ExtensionContext context) {
        return ExtensionContext.Namespace.create(HoldgateExtension.class, context.getUniqueId());
    }

    private static void delete(Path directory) throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }
}
