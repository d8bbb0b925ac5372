package dev.holdgate.ped.internal.audit;

import dev.holdgate.format.act.ActId;
import dev.holdgate.format.cbor.MalformedCborException;
import dev.holdgate.ped.StateException;
import dev.holdgate.ped.internal.audit.ActReport.Fate;
import dev.holdgate.ped.internal.checkpoint.Checkpoint;
import dev.holdgate.ped.internal.checkpoint.Verifier;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.keys.KeyDirectory;
import dev.holdgate.ped.internal.log.Coverage;
import dev.holdgate.ped.internal.log.DamageException;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.log.Head;
import dev.holdgate.ped.internal.log.LogFiles;
import dev.holdgate.ped.internal.log.LogPosition;
import dev.holdgate.ped.internal.log.OutsideCheckpoint;
import dev.holdgate.ped.internal.log.Period;
import dev.holdgate.ped.internal.log.PeriodScan;
import dev.holdgate.ped.internal.log.PolicySearch;
import dev.holdgate.ped.internal.log.Prover;
import dev.holdgate.ped.internal.log.RollbackException;
import dev.holdgate.ped.internal.log.Scan;
import dev.holdgate.ped.internal.log.StateErrors;
import dev.holdgate.ped.internal.policy.source.PolicyText;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads a state directory, changing nothing, even while its owner runs. Each call is one pass, in linear time and
 * bounded memory, and throws {@link StateException} if the directory cannot be read. Instances are immutable.
 */
public final class Audit {
    private static final int PROGRESS_EVERY_RECORDS = 1 << 14;

    private final LogFiles files;
    private final @Nullable List<Verifier> keys;
    private final @Nullable Path outside;
    private final Period period;
    private final Progress progress;

    /** Told now and then how far a pass has come. */
    public interface Progress {
        /** The total is the latest checkpoint's size, which a running owner's log may exceed. */
        void reached(long records, long total);
    }

    /** Told of every record. */
    public interface Records {
        void visit(LogPosition place, Entry entry);

        /** Is given, in their order among the records, the revocations and lifts of the segments that are not read. */
        default void skippedOver(Entry.RevokedOrLifted change) {}
    }

    record Signed(Head head, List<Verifier> keys) {}

    private Audit(
            LogFiles files, @Nullable List<Verifier> keys, @Nullable Path outside, Period period, Progress progress) {
        this.files = files;
        this.keys = keys;
        this.outside = outside;
        this.period = period;
        this.progress = progress;
    }

    public static Audit of(Path state) {
        return of(state, Disk.system());
    }

    public static Audit of(Path state, Disk disk) {
        return new Audit(new LogFiles(disk, state.toAbsolutePath()), null, null, Period.ALL, (_, _) -> {});
    }

    /** Trusts these keys alone, in place of those that the directory itself lists. */
    public Audit withKeys(List<Verifier> trusted) {
        return new Audit(files, List.copyOf(trusted), outside, period, progress);
    }

    /** Also requires the log to continue the checkpoint in this file. */
    public Audit withOutsideCheckpoint(Path file) {
        return new Audit(files, keys, file, period, progress);
    }

    /** Also reads the segments that have been moved to this directory. */
    public Audit withArchive(Path directory) {
        List<Path> archives = new ArrayList<>(files.archives());
        archives.add(directory);
        return new Audit(
                new LogFiles(files.disk(), files.state(), List.copyOf(archives)), keys, outside, period, progress);
    }

    public Audit withProgress(Progress listener) {
        return new Audit(files, keys, outside, period, listener);
    }

    /**
     * Passes over the segments that have nothing from {@code since} on and before {@code until}, where null is no
     * limit. Every act that was first recorded in that time is reported whole, and so are all resolutions. Other acts
     * may be reported too, so the caller still filters.
     */
    public Audit between(@Nullable Instant since, @Nullable Instant until) {
        return new Audit(files, keys, outside, Period.between(since, until), progress);
    }

    /** Checks every record, the tree, and every stored checkpoint and its signature. */
    public Report verify() {
        return list(_ -> {});
    }

    /**
     * Verifies, and reports each act as it ends and then those that are open. What was reported can be relied on only
     * if the result is {@link Report.Intact}.
     */
    public Report list(Consumer<ActReport> acts) {
        return list(acts, (_, _) -> {});
    }

    /** Lists, and also reports each record, such as a change of epoch or a count of denials. */
    public Report list(Consumer<ActReport> acts, Records records) {
        try {
            return scan((act, _) -> acts.accept(act), records);
        } catch (DamageException e) {
            return new Report.Damaged(e.file(), e.place(), String.valueOf(e.getMessage()));
        } catch (RollbackException e) {
            return new Report.RolledBack(String.valueOf(e.getMessage()));
        } catch (IOException e) {
            throw StateErrors.explain(files.state(), e);
        }
    }

    /** Lists the unbroken run of segments that ends in the latest, whatever is missing before it. */
    public void listUnbroken(Consumer<ActReport> out, Records records) throws IOException {
        ActCollector acts = new ActCollector((act, _) -> out.accept(act));
        Signed signed = signed();
        var _ = Scan.unbroken(files, signed.keys(), signed.head(), (place, entry) -> {
            acts.visit(place, entry);
            records.visit(place, entry);
        });
        acts.finish();
    }

    /** Returns the latest checkpoint. Its signature is checked, and the log is not read. */
    public Checkpoint checkpoint() {
        try {
            return signed().head().checkpoint();
        } catch (IOException e) {
            throw StateErrors.explain(files.state(), e);
        }
    }

    /**
     * Verifies, and returns the receipt of an act or its reduction. It is empty unless a checkpoint covers its release,
     * or the end of a stream that was cut short.
     *
     * @param read is told which part of the log was not at hand
     * @throws StateException also if the log is damaged, or the act's validation is in a segment that is not at hand
     */
    public Optional<byte[]> receipt(ActId act, Consumer<Coverage> read) {
        ReceiptSearch search = new ReceiptSearch(act);
        try {
            read.accept(scan(search::ended, search::visit).coverage());
            List<Long> indexes = search.indexes();
            Signed signed = signed();
            return indexes.isEmpty()
                            || indexes.getLast() >= signed.head().checkpoint().size()
                    ? Optional.empty()
                    : Optional.of(Prover.receipt(files, signed.keys(), signed.head(), indexes));
        } catch (IOException e) {
            throw StateErrors.explain(files.state(), e);
        }
    }

    /**
     * Starts a feed just after a cursor, or at the oldest record at hand. It checks no outside checkpoint.
     *
     * @throws IllegalArgumentException if the cursor is malformed
     */
    public EventFeed follow(@Nullable String cursor) {
        return new EventFeed(files, this::signed, cursor);
    }

    /** Returns the policy of an epoch, or of the latest if that is null. It reads and verifies one segment. */
    public LoggedPolicy policy(@Nullable Long epoch) {
        try {
            Signed signed = signed();
            PolicySearch.Found found = PolicySearch.run(files, signed.keys(), signed.head(), epoch);
            byte[] text = found.text();
            return new LoggedPolicy(found.epoch(), text == null ? null : PolicyText.decode(text), found.reached());
        } catch (MalformedCborException e) {
            throw StateErrors.explain(files.state(), new IOException(e.getMessage(), e));
        } catch (IOException e) {
            throw StateErrors.explain(files.state(), e);
        }
    }

    private Report.Intact scan(ObjLongConsumer<ActReport> out, Records records) throws IOException {
        // An owner writes the head, then the outside checkpoint, so they are read the other way round.
        Checkpoint pinned = outsideCheckpoint();
        Signed signed = signed();
        long total = signed.head().checkpoint().size();
        Tally tally = new Tally();
        ActCollector acts = new ActCollector((act, outcome) -> {
            tally.fates.merge(act.fate(), 1L, Long::sum);
            out.accept(act, outcome);
        });
        PeriodScan.Result found =
                PeriodScan.run(files, signed.keys(), signed.head(), pinned, period, new PeriodScan.Visitor() {
                    @Override
                    public void visit(LogPosition place, Entry entry) throws MalformedCborException {
                        acts.visit(place, entry);
                        tally.count(entry);
                        records.visit(place, entry);
                        if ((place.index() + 1) % PROGRESS_EVERY_RECORDS == 0) {
                            progress.reached(place.index() + 1, total);
                        }
                    }

                    @Override
                    public boolean awaitsOutcome() {
                        return acts.hasOpen(period);
                    }

                    @Override
                    public void skipped() {
                        acts.forgetOpen();
                    }

                    @Override
                    public void skippedOver(Entry.RevokedOrLifted change) {
                        records.skippedOver(change);
                    }
                });
        Scan scan = found.last();
        acts.finish();
        progress.reached(scan.end().index(), total);
        return new Report.Intact(
                found.coverage(),
                scan.end(),
                signed.head().checkpoint(),
                found.checkpoints() + 1,
                scan.isStopped(),
                Map.copyOf(tally.fates),
                tally.countedDenials,
                tally.unknownTails,
                List.copyOf(tally.restores));
    }

    private @Nullable Checkpoint outsideCheckpoint() throws IOException {
        if (outside == null) {
            return null;
        }
        Checkpoint checkpoint = OutsideCheckpoint.read(files.disk(), outside, signed().keys());
        if (checkpoint == null) {
            throw new NoSuchFileException(outside.toString());
        }
        return checkpoint;
    }

    private Signed signed() throws IOException {
        Path keyDirectory = files.state().resolve(KeyDirectory.NAME);
        Disk disk = files.disk();
        if (!disk.exists(files.head()) && !disk.exists(files.directory()) && !disk.exists(keyDirectory)) {
            throw new IOException(disk.exists(files.state()) ? "it holds no evidence log" : "it does not exist");
        }
        byte[] head = Head.load(files);
        if (keys == null && !KeyDirectory.exists(keyDirectory)) {
            throw new DamageException(keyDirectory, "the log's keys are missing");
        }
        List<Verifier> trusted = keys == null ? KeyDirectory.publicKeys(keyDirectory) : keys;
        return new Signed(Head.read(files, head, trusted), trusted);
    }

    private static final class Tally {
        final Map<Fate, Long> fates = new EnumMap<>(Fate.class);
        final List<Entry.Restored> restores = new ArrayList<>();
        long countedDenials;
        long unknownTails;

        void count(Entry entry) {
            if (entry instanceof Entry.Restored restore) {
                restores.add(restore);
            }
            countedDenials += entry instanceof Entry.RefusedMany many ? many.count() : 0;
            unknownTails += entry instanceof Entry.Recovered recovered && recovered.tailUnknown() ? 1 : 0;
        }
    }
}
