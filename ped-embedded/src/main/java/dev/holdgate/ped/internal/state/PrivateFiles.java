package dev.holdgate.ped.internal.state;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.attribute.PosixFilePermission.GROUP_WRITE;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_EXECUTE;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_READ;
import static java.nio.file.attribute.PosixFilePermission.OWNER_EXECUTE;
import static java.nio.file.attribute.PosixFilePermission.OWNER_READ;
import static java.nio.file.attribute.PosixFilePermission.OWNER_WRITE;

import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.keys.KeyDirectory;
import dev.holdgate.ped.internal.log.LogFiles;
import dev.holdgate.ped.internal.log.StorageSettings;
import dev.holdgate.ped.internal.log.Warnings;
import dev.holdgate.ped.internal.rename.RuleRecord;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * Makes a state's files private again after something has opened them to their group, as Kubernetes does to every file of
 * a volume with {@code fsGroup} at each mount. It touches only the state's own files, and the caller owns the state.
 */
final class PrivateFiles {
    private static final List<String> SECRETS = List.of(Pseudonyms.NAME, "authority.key");
    private static final List<String> OTHERS = List.of(
            KeyDirectory.NAME,
            LogFiles.LOG,
            LogFiles.HEAD,
            Reserve.NAME,
            RuleRecord.FILE,
            "policy-edit",
            StorageSettings.FILE,
            FileStore.NAME,
            "clients",
            "receipts",
            DirectoryState.FLEET_MARKER,
            Disk.LOCK,
            Disk.OWNER);
    private static final Set<PosixFilePermission> OWNER = Set.of(OWNER_READ, OWNER_WRITE, OWNER_EXECUTE);

    private final Disk disk = Disk.system();
    private final Path state;

    private PrivateFiles(Path state) {
        this.state = state;
    }

    /** Refuses a key that all users could read, or a group that this process is not in. It then changes nothing. */
    static void restore(Path state) throws IOException {
        new PrivateFiles(state).restore();
    }

    private void restore() throws IOException {
        List<Path> open = new ArrayList<>();
        for (Path key : keys()) {
            if (Files.isRegularFile(key, NOFOLLOW_LINKS) && !OWNER.containsAll(mode(key))) {
                requireNotExposed(key);
                open.add(key);
            }
        }
        for (Path key : open) {
            if (!tighten(key)) {
                // A platform that picks a new user for each start leaves the files to their group.
                disk.replace(key, Files.readAllBytes(key));
            }
        }
        for (String name : OTHERS) {
            tightenAll(state.resolve(name));
        }
        if (!open.isEmpty()) {
            Warnings.log("The keys in " + state + " were not private, as after a mount with fsGroup, and have been made"
                    + " private again: " + open.stream().map(state::relativize).toList());
        }
    }

    private List<Path> keys() throws IOException {
        Path directory = state.resolve(KeyDirectory.NAME);
        List<Path> keys = new ArrayList<>();
        disk.list(directory).stream()
                .filter(name -> name.endsWith(".key"))
                .forEach(name -> keys.add(directory.resolve(name)));
        SECRETS.forEach(name -> keys.add(state.resolve(name)));
        return keys;
    }

    /** The secrets were never checked by 0.1.0, so one that a private directory has hidden all along is only mended. */
    private void requireNotExposed(Path key) throws IOException {
        Set<PosixFilePermission> mode = mode(key);
        boolean hidden = SECRETS.contains(String.valueOf(key.getFileName()))
                && !Files.getPosixFilePermissions(state).contains(OTHERS_EXECUTE);
        int group = (int) Files.getAttribute(key, "unix:gid", NOFOLLOW_LINKS);
        if (!hidden && (mode.contains(OTHERS_READ) || !isInGroup(group))) {
            throw new IOException("the private key " + key + " is open to "
                    + (mode.contains(OTHERS_READ) ? "others" : "the group " + group + ", which this process is not in")
                    + " (" + PosixFilePermissions.toString(mode)
                    + "): chmod 600 it, and rotate it if anyone may have read it");
        }
    }

    /** The JDK's own answer is wrong for a user with no entry in the password file, as is usual in a container. */
    private static boolean isInGroup(int group) throws IOException {
        Path status = Path.of("/proc/self/status");
        return Files.exists(status)
                && Files.readAllLines(status, ISO_8859_1).stream()
                        .filter(line -> line.startsWith("Gid:") || line.startsWith("Groups:"))
                        .anyMatch(line -> List.of(line.split("\\s+")).contains(Integer.toUnsignedString(group)));
    }

    /** A directory comes after its files, so a start that finds it private need not look into it. */
    private void tightenAll(Path path) throws IOException {
        try {
            if (!Files.isSymbolicLink(path) && mode(path).contains(GROUP_WRITE)) {
                if (Files.isDirectory(path, NOFOLLOW_LINKS)) {
                    for (String name : disk.list(path)) {
                        tightenAll(path.resolve(name));
                    }
                }
                var _ = tighten(path);
            }
        } catch (NoSuchFileException _) {
            // Most are made only when they are first needed.
        }
    }

    /** Returns false if the file is another user's. */
    private static boolean tighten(Path path) throws IOException {
        Set<PosixFilePermission> mode = EnumSet.copyOf(OWNER);
        mode.retainAll(mode(path));
        try {
            Files.setPosixFilePermissions(path, mode);
            return true;
        } catch (FileSystemException _) {
            return false;
        }
    }

    private static Set<PosixFilePermission> mode(Path path) throws IOException {
        return Files.getPosixFilePermissions(path, NOFOLLOW_LINKS);
    }
}
