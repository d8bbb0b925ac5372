package dev.holdgate.ped.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.format.Utf8Text;
import dev.holdgate.format.authority.Epochs;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.StateException;
import dev.holdgate.ped.internal.checkpoint.Checkpoint;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.log.StateErrors;
import dev.holdgate.ped.internal.state.DirectoryState;
import dev.holdgate.ped.internal.state.Exposure;
import dev.holdgate.ped.internal.state.StateOptions;
import dev.holdgate.ped.spi.StandaloneState;
import dev.holdgate.platform.Platform;
import dev.holdgate.spi.ped.Declaration;
import dev.holdgate.spi.state.ProtectedState;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.RevocationChange;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The state directory of one node of a fleet. It has the node's own log, and follows the fleet's epochs and revocations.
 * Any thread may call.
 */
public final class NodeDirectory implements AutoCloseable {
    private static final int MAX_FILE_BYTES = 1024;
    private static final String HEADER = "# holdgate fleet member, version 1\n";
    private static final String JOINING = "joining\n";
    private static final Pattern MARKER =
            Pattern.compile(HEADER + "([0-9a-f-]{36})\n([0-9a-f-]{36})\n(" + JOINING + ")?");

    private final DirectoryState state;

    /** The checkpoints that a fleet keeps of its nodes' logs. */
    public interface Checkpoints {
        /** Returns the {@linkplain SignedCheckpoint#note note} that a node last published, if any. */
        Optional<String> latestOf(UUID node) throws IOException;
    }

    /** A fleet's way to take over what a directory had while it stood alone. */
    public interface Importer {
        /**
         * Adds all of it to the fleet's or none, and raises the fleet's epochs past its own. It does nothing if it has done so
         * for this node before.
         *
         * @throws IllegalStateException to refuse it, having changed nothing
         */
        void importOnce(StandaloneState state) throws IOException;
    }

    /**
     * A checkpoint of the node's log.
     *
     * @param records how many records it covers
     * @param note the C2SP signed note
     */
    public record SignedCheckpoint(long records, String note) {}

    private NodeDirectory(DirectoryState state) {
        this.state = state;
    }

    /**
     * Opens a directory as a member of a fleet. One that is new or has stood alone joins that fleet, and from then on opens
     * nowhere else.
     *
     * @throws dev.holdgate.ped.StateException if it is owned, damaged or unusable, is a member of another fleet, or its log
     *     does not continue the fleet's checkpoint of it
     */
    public static NodeDirectory open(Path directory, UUID fleet, Checkpoints checkpoints, Importer importer) {
        Path path = directory.toAbsolutePath();
        Disk disk = Disk.system();
        try {
            byte[] stored = disk.readAll(path.resolve(DirectoryState.FLEET_MARKER), MAX_FILE_BYTES);
            Matcher marker = stored == null ? null : marker(stored, fleet);
            boolean stoodAlone = marker == null && DirectoryState.hasContent(disk, path);
            StateOptions options = StateOptions.defaults()
                    .inFleet(
                            marker == null
                                    ? null
                                    : checkpoints
                                            .latestOf(UUID.fromString(marker.group(2)))
                                            .orElse(null));
            DirectoryState state = DirectoryState.open(
                    directory, Platform.system(), disk, stoodAlone ? options.withCheckpointBeside() : options);
            try {
                if (stoodAlone && checkpoints.latestOf(state.sinkId()).isPresent()) {
                    throw new StateException(
                            StateException.Kind.ROLLED_BACK,
                            "the state directory " + directory
                                    + " is a copy from before it joined the fleet: give the node a new directory");
                }
                if (marker == null || marker.group(3) != null) {
                    join(state, fleet, marker != null || stoodAlone ? importer : null);
                }
                return new NodeDirectory(state);
            } catch (IOException | RuntimeException | Error e) {
                try (state) {
                    throw e;
                }
            }
        } catch (IOException e) {
            throw StateErrors.explain(directory, e);
        }
    }

    /** The marker comes first, so that the directory cannot go on alone once the fleet may have its spending. */
    private static void join(DirectoryState state, UUID fleet, @Nullable Importer importer) throws IOException {
        Disk disk = Disk.system();
        Path marker = state.directory().resolve(DirectoryState.FLEET_MARKER);
        String member = HEADER + fleet + "\n" + state.sinkId() + "\n";
        if (importer != null) {
            state.noteJoining();
            disk.replace(marker, (member + JOINING).getBytes(UTF_8));
            try {
                importer.importOnce(state.export());
            } catch (IllegalStateException refused) {
                disk.delete(marker);
                throw new IOException(
                        "it cannot join the fleet, and still stands alone: " + refused.getMessage(), refused);
            }
        }
        disk.replace(marker, member.getBytes(UTF_8));
    }

    private static Matcher marker(byte[] stored, UUID fleet) throws IOException {
        String file = "its file '" + DirectoryState.FLEET_MARKER + "'";
        Matcher marker = MARKER.matcher(Utf8Text.ofFile(stored, file));
        if (!marker.matches() || !marker.group(1).equals(fleet.toString())) {
            throw new IOException("it is a member of another fleet, or " + file + " is damaged or of a later version");
        }
        return marker;
    }

    /** Returns the directory's absolute path. */
    public Path path() {
        return state.directory();
    }

    /** Returns the state that records this node's acts. Change its epochs only through {@link #follow}. */
    public ProtectedState state() {
        return state;
    }

    /** Takes on the fleet's epochs, policy and revocations in one step. It does not wait for the disk.
     *
     * @param history the changes of revocations that this node has missed, oldest first, for its log
     */
    public void follow(
            Epochs epochs, @Nullable Digest policy, Set<Revocation> revoked, List<RevocationChange> history) {
        state.changes().follow(epochs, policy, revoked, history);
    }

    /** Syncs and signs all that has been recorded. */
    public void signLog() {
        var _ = state.signing().checkpoint();
    }

    /** Returns the latest checkpoint that has been signed, without signing another. */
    public SignedCheckpoint latestCheckpoint() {
        Checkpoint latest = state.signing().latestCheckpoint();
        return new SignedCheckpoint(latest.size(), new String(latest.toBytes(), UTF_8));
    }

    /** Says what is wrong, if the recipient of one of these destinations could read or change this directory. */
    public Optional<String> exposureTo(Map<String, Declaration> destinations) {
        return Exposure.of(path(), destinations);
    }

    /** Returns a small file that {@link #writeFile} wrote, such as a key, or null if there is none. */
    public byte @Nullable [] readFile(String name) throws IOException {
        return Disk.system().readAll(path().resolve(name), MAX_FILE_BYTES);
    }

    /** Replaces a file atomically and durably. Only this process's user can read it. */
    public void writeFile(String name, byte[] content) throws IOException {
        Disk.system().replace(path().resolve(name), content);
    }

    /** Signs the log, and gives up the directory. It can be repeated. */
    @Override
    public void close() {
        state.close();
    }
}
