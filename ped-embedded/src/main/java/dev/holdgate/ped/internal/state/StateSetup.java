package dev.holdgate.ped.internal.state;

import dev.holdgate.ped.internal.checkpoint.Signer;
import dev.holdgate.ped.internal.checkpoint.Verifier;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.keys.KeyDirectory;
import dev.holdgate.ped.internal.log.DamageException;
import dev.holdgate.ped.internal.log.EvidenceLog;
import dev.holdgate.ped.internal.log.LogFiles;
import dev.holdgate.ped.internal.log.RollbackException;
import dev.holdgate.ped.internal.log.SigningKeys;
import dev.holdgate.platform.Platform;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A state directory that has been set up, with its keys.
 *
 * <p>The file {@code setup} is there from before the first of the others is made until after the last. So a crash
 * while setting up is told apart from the loss of a log, and only the former is started afresh. Beside a log
 * that has grown, the file is a stray, as from a backup that never deletes.
 *
 * @param keyDirectory null if the options name a signer
 */
record StateSetup(SigningKeys keys, @Nullable KeyDirectory keyDirectory) {
    private static final String SETUP = "setup";

    /** Refuses a directory in which no state has ever been, if setting one up would destroy somebody's file. */
    static void requireNothingToLose(LogFiles files) throws IOException {
        Disk disk = files.disk();
        if (disk.exists(files.state().resolve(Disk.LOCK))
                || (disk.exists(files.head()) && disk.exists(files.directory()))) {
            return;
        }
        for (String name : List.of(SETUP, Disk.OWNER)) {
            Path file = files.state().resolve(name);
            // A command that started at the same moment makes the lock first, and then writes its name.
            if (hasContent(disk, file) && !disk.exists(files.state().resolve(Disk.LOCK))) {
                throw new IOException("setting it up would overwrite " + file + ": give it a directory of its own");
            }
        }
    }

    /** Follows a link, since replacing it would leave the checkpoint where the link is, within reach of a restore. */
    static @Nullable Path locateOutside(LogFiles files, @Nullable Path named) throws IOException {
        if (named == null) {
            return null;
        }
        Path file = files.disk().follow(named);
        Path absolute = file.toAbsolutePath();
        if (absolute.normalize().startsWith(files.state().normalize())) {
            throw new IOException("the outside checkpoint " + file + " is inside it, and would be rolled back with it");
        }
        if (!files.disk().exists(absolute.resolveSibling(""))) {
            throw new IOException("the directory of the outside checkpoint " + file + " does not exist");
        }
        return file;
    }

    private static boolean hasContent(Disk disk, Path file) throws IOException {
        if (!disk.exists(file)) {
            return false;
        }
        try (Disk.Source source = disk.read(file)) {
            return source.read(0, new byte[1], 0, 1) > 0;
        }
    }

    /** Sets the directory up if it is new. The caller owns it. */
    static StateSetup enter(LogFiles files, Platform platform, StateOptions options) throws IOException {
        Disk disk = files.disk();
        Path state = files.state();
        boolean used =
                disk.exists(files.head()) || disk.exists(files.directory()) || disk.exists(state.resolve(Reserve.NAME));
        if (used && (!disk.exists(state.resolve(SETUP)) || files.hasGrown())) {
            // An owner may have died between removing the marker and syncing that.
            disk.syncDirectory(state);
            return withKeys(files, platform, options, null);
        }
        Path outside = options.outsideCheckpoint();
        if (outside != null && disk.exists(outside)) {
            throw new RollbackException("the state has been rolled back or replaced: it has no log, but " + outside
                            + " has a checkpoint")
                    .shownBy(outside);
        }
        disk.open(state.resolve(SETUP)).close();
        disk.syncDirectory(state);
        UUID sink = new UUID(platform.random().nextLong(), platform.random().nextLong());
        StateSetup setup = withKeys(files, platform, options, sink);
        Reserve.create(disk, state);
        EvidenceLog.create(files, sink, setup.keys().signer());
        // A volume's root lies in a directory that this process cannot have changed, and may be unable to sync.
        if (disk.mayWrite(state.resolveSibling(""))) {
            disk.syncDirectory(state.resolveSibling(""));
        }
        disk.delete(state.resolve(SETUP));
        disk.syncDirectory(state);
        return setup;
    }

    private static StateSetup withKeys(LogFiles files, Platform platform, StateOptions options, @Nullable UUID newSink)
            throws IOException {
        Path path = files.state().resolve(KeyDirectory.NAME);
        Signer signer = options.signer();
        if (signer != null) {
            List<Verifier> all = new ArrayList<>(files.disk().exists(path) ? KeyDirectory.publicKeys(path) : List.of());
            all.add(signer.verifier());
            return new StateSetup(new SigningKeys(() -> signer, () -> List.copyOf(all)), null);
        }
        if (newSink == null && !KeyDirectory.exists(path)) {
            throw new DamageException(path, "the log's keys are missing");
        }
        if (files.disk().exists(path)) {
            PrivateFiles.restore(files.state());
        }
        KeyDirectory keys = KeyDirectory.open(path, "holdgate/" + newSink, platform.random());
        return new StateSetup(new SigningKeys(keys::signer, keys::verifiers), keys);
    }
}
