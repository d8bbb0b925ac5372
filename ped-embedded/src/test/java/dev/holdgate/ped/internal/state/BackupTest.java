package dev.holdgate.ped.internal.state;

import static dev.holdgate.spi.state.Durability.DISK;
import static dev.holdgate.spi.state.Durability.PROCESS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.format.act.Descriptor;
import dev.holdgate.ped.StateException;
import dev.holdgate.ped.internal.audit.ActReport.Fate;
import dev.holdgate.ped.internal.audit.Audit;
import dev.holdgate.ped.internal.audit.Report;
import dev.holdgate.ped.internal.backup.Backup;
import dev.holdgate.ped.internal.backup.Restore;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.keys.KeyDirectory;
import dev.holdgate.ped.internal.log.ArchiveSetup;
import dev.holdgate.ped.internal.log.Head;
import dev.holdgate.ped.internal.log.LogFiles;
import dev.holdgate.ped.internal.log.StorageSettings;
import dev.holdgate.platform.Platform;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code -Dbackup.rounds} sets how many backups are taken under load. */
class BackupTest {
    private static final StateOptions SMALL = StateOptions.defaults().withSegmentBytes(8192);
    private static final Set<String> CHANGES =
            Set.of("createDirectory", "syncDirectory", "open", "rename", "write", "sync");

    private final Samples samples = new Samples();

    @TempDir
    Path root;

    private LogFiles files(String name) {
        return new LogFiles(Disk.system(), root.resolve(name));
    }

    private DirectoryState open(String name) {
        return DirectoryState.open(root.resolve(name), Platform.system(), Disk.system(), SMALL);
    }

    private void archive(DirectoryState state, LogFiles files) throws IOException {
        Head head = Head.read(files, state.signing().publicKeys());
        StorageSettings.read(files)
                .withArchiveIn(root.resolve("cold"), files, head)
                .write(files);
    }

    @Test
    void backupsTakenWhileActsRunSegmentsMoveAndKeysRotateRestoreAndVerify() throws Exception {
        AtomicLong released = new AtomicLong();
        CompletableFuture<Void> done = new CompletableFuture<>();
        Semaphore progress = new Semaphore(0);
        int rounds = Integer.getInteger("backup.rounds", 4);
        long[] releasedBefore = new long[rounds];
        try (DirectoryState state = open("state");
                ExecutorService threads = Executors.newCachedThreadPool()) {
            archive(state, files("state"));
            Future<?> load = threads.submit(() -> {
                while (!done.isDone()) {
                    samples.release(state, 40);
                    state.commit(PROCESS, 0);
                    released.addAndGet(40);
                    state.signing().rotateKey();
                    assertThat(state.compact()).isEmpty();
                    progress.release();
                }
                return null;
            });
            try {
                for (int round = 0; round < rounds && !load.isDone(); round++) {
                    progress.drainPermits();
                    while (!progress.tryAcquire(1, TimeUnit.SECONDS) && !load.isDone()) {}
                    releasedBefore[round] = released.get();
                    Backup.write(files("state"), root.resolve(round + ".zip"), round % 2 == 0, Instant.EPOCH);
                }
            } finally {
                done.complete(null);
            }
            load.get();
        }

        for (int round = 0; round < rounds; round++) {
            assertThat(Restore.run(root.resolve(round + ".zip"), files("copy" + round), null, false)
                            .damage())
                    .isNull();
            try (DirectoryState copy = open("copy" + round)) {
                samples.release(copy, 40);
            }
            Report.Intact log =
                    Machine.intact(Audit.of(root.resolve("copy" + round)).verify());
            assertThat(log.from().index()).isZero();
            assertThat(log.count(Fate.RELEASED)).isGreaterThanOrEqualTo(releasedBefore[round] + 40);
        }
        assertThat(Machine.intact(Audit.of(root.resolve("state")).verify()).count(Fate.RELEASED))
                .isEqualTo(released.get());
    }

    @Test
    void anActThatWasOpenAtTheBackupIsInDoubtSinceItMayHaveLeftAfterwards() throws Exception {
        Descriptor act = samples.act();
        try (DirectoryState state = open("state")) {
            state.validate(state.prepare(Samples.approval(state, act, DISK)));
            state.commit(DISK, 0);
            Backup.write(files("state"), root.resolve("backup"), false, Instant.EPOCH);
        }
        Restore.run(root.resolve("backup"), files("copy"), null, false);
        open("copy").close();
        open("copy").close();

        Map<Descriptor, Fate> fates = new HashMap<>();
        Report report = Audit.of(root.resolve("copy")).list(found -> fates.put(found.descriptor(), found.fate()));
        assertThat(fates).isEqualTo(Map.of(act, Fate.IN_DOUBT));
        assertThat(Machine.intact(report).unknownTails()).isEqualTo(1);
    }

    @Test
    void whicheverChangeFailsNoPartOfABackupOrOfARestoreIsLeftOrOpens() throws Exception {
        try (DirectoryState state = open("state")) {
            samples.release(state, 2);
        }
        Path backup = Files.createDirectory(root.resolve("backups")).resolve("backup");
        int calls = 0;
        for (; !Files.exists(backup); calls++) {
            assertThat(backup.getParent()).isEmptyDirectory();
            try {
                Backup.write(new LogFiles(failing(calls, false), root.resolve("state")), backup, false, Instant.EPOCH);
            } catch (IOException e) {
                assertThat(e).hasMessage("Input/output error");
            }
        }
        assertThat(calls).isGreaterThan(3);

        for (int call = 0; ; call++) {
            Path failed = root.resolve("failed" + call);
            Path crashed = root.resolve("crashed" + call);
            if (restores(backup, failed, failing(call, false))) {
                assertThat(call).isGreaterThan(20);
                return;
            }
            assertThat(Files.exists(failed) ? Disk.system().list(failed) : Set.<String>of())
                    .isSubsetOf(Disk.LOCK, Disk.OWNER);
            assertThat(restores(backup, crashed, failing(call, true))).isFalse();
            if (Files.exists(crashed.resolve(RestoreMarks.FINISHED))) {
                assertThat(Machine.intact(Audit.of(crashed).verify()).count(Fate.RELEASED))
                        .isEqualTo(2);
            } else if (Files.exists(crashed.resolve("reserve")) || Files.exists(crashed.resolve("head"))) {
                assertThatThrownBy(() -> DirectoryState.open(crashed, Platform.system()))
                        .isInstanceOf(StateException.class)
                        .hasMessageContaining("restore into it was interrupted");
            }
        }
    }

    @Test
    void anArchiveCanBeSetOnAFullDiskAndAFailureLeavesNoFolder() throws Exception {
        for (int run = 0; run < 3; run++) {
            try (DirectoryState state = open("state")) {
                samples.release(state, 40);
            }
        }
        Path cold = Files.createDirectory(root.resolve("cold"));
        LogFiles real = files("state");
        Head head = Head.read(real, KeyDirectory.publicKeys(real.state().resolve(KeyDirectory.NAME)));
        StorageSettings none = StorageSettings.read(real);

        assertThatThrownBy(() -> ArchiveSetup.run(none, cold, stuckUntilASegmentGoes(Long.MAX_VALUE), head))
                .hasMessage("cannot write");
        assertThat(cold).isEmptyDirectory();

        ArchiveSetup.run(none, cold, stuckUntilASegmentGoes(0), head);
        assertThat(real.segmentsHere().first()).isEqualTo(2);
        assertThat(StorageSettings.read(real).firstSegment()).isEqualTo(1);
        assertThat(Machine.intact(Audit.of(real.state()).verify()).count(Fate.RELEASED))
                .isEqualTo(120);
    }

    /** Returns the state on a disk that claims this much room, and takes no new file while the first segment is there. */
    private LogFiles stuckUntilASegmentGoes(long usableBytes) {
        LogFiles real = files("state");
        InvocationHandler handler = (_, method, args) -> {
            if (method.getName().equals("replace") && ((Path) args[0]).startsWith(real.state()) && real.hasHere(1)) {
                throw new IOException("cannot write");
            }
            return method.getName().equals("usableBytes") ? (Object) usableBytes : method.invoke(real.disk(), args);
        };
        return new LogFiles(
                (Disk) Proxy.newProxyInstance(Disk.class.getClassLoader(), new Class<?>[] {Disk.class}, handler),
                real.state());
    }

    private static boolean restores(Path backup, Path state, Disk disk) {
        try {
            Restore.run(backup, new LogFiles(disk, state), null, false);
            return true;
        } catch (IOException e) {
            assertThat(e).hasMessage("Input/output error");
            return false;
        }
    }

    /** Returns the real disk, with no syncs, on which one change fails. After a crash nothing more is changed. */
    private static Disk failing(int call, boolean crash) {
        return failing(Disk.class, Disk.system(), new AtomicLong(call), crash);
    }

    private static <T> T failing(Class<T> type, Object real, AtomicLong left, boolean crash) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, args) -> {
            String name = method.getName();
            if (method.isDefault()) {
                return InvocationHandler.invokeDefault(proxy, method, args);
            }
            boolean dead = crash && left.get() < 0 && (CHANGES.contains(name) || name.equals("delete"));
            if (dead || (CHANGES.contains(name) && left.getAndDecrement() == 0)) {
                throw new IOException("Input/output error");
            }
            try {
                Object result = name.startsWith("sync") ? null : method.invoke(real, args);
                return result instanceof Disk.File ? failing(Disk.File.class, result, left, crash) : result;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        }));
    }
}
