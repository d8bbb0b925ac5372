package dev.holdgate.ped.internal.state;

import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.DescriptorCodec;
import dev.holdgate.format.cbor.MalformedCborException;
import dev.holdgate.ped.internal.budget.LoggedBudgets;
import dev.holdgate.ped.internal.budget.Uptime;
import dev.holdgate.ped.internal.checkpoint.Checkpoint;
import dev.holdgate.ped.internal.checkpoint.Verifier;
import dev.holdgate.ped.internal.log.DamageException;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.log.EvidenceLog;
import dev.holdgate.ped.internal.log.Head;
import dev.holdgate.ped.internal.log.Journal;
import dev.holdgate.ped.internal.log.LogFiles;
import dev.holdgate.ped.internal.log.LogSettings;
import dev.holdgate.ped.internal.log.OutsideCheckpoint;
import dev.holdgate.ped.internal.log.RollbackException;
import dev.holdgate.ped.internal.log.Scan;
import dev.holdgate.ped.internal.log.SiblingCheckpoint;
import dev.holdgate.ped.internal.log.Warnings;
import dev.holdgate.platform.Clock;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a new owner finds, and the records that it owes for it.
 *
 * @param unlogged revocations that are only in the reserve; the replay includes them
 * @param tailUnknown whether records that the last owner wrote may be lost
 * @param restored set if the log comes from a backup, so that even what was synced may be lost
 */
record Recovery(
        Scan scan,
        Replay replay,
        LoggedBudgets budgets,
        List<Entry.Revoked> unlogged,
        boolean tailUnknown,
        Entry.@Nullable Restored restored) {
    /** Reads and checks, and changes nothing that lasts. */
    static Recovery read(LogSettings settings, Reserve reserve, LoggedBudgets budgets, StateOptions options)
            throws IOException {
        Uptime uptime = options.uptime();
        LogFiles files = settings.files();
        List<Verifier> keys = settings.keys().verifiers();
        Head head = Head.read(files, keys);
        Path named = settings.outsideCheckpoint();
        Replay replay = new Replay();
        Scan scan;
        try {
            scan = Scan.recent(files, keys, head, outside(settings, options, head), (place, entry) -> {
                replay.visit(place, entry);
                budgets.add(entry);
            });
        } catch (RollbackException e) {
            throw named == null ? e : e.shownBy(named);
        }
        Path last = files.plain(scan.end().segment());
        if (!files.hasPlain(scan.end().segment())) {
            throw new DamageException(
                    last, "the log's last segment is compressed or archived, so later ones are missing");
        }
        if (settings.checkpointBeside()) {
            SiblingCheckpoint sibling = new SiblingCheckpoint(files, scan.sink(), named);
            var _ = sibling.check(sibling.load(), keys, head);
        }
        long logged = replay.epochs.revocation();
        List<Entry.Revoked> unlogged = reserve.revocations().stream()
                .filter(revoked -> revoked.epoch() > logged)
                .toList();
        unlogged.forEach(replay::revoke);
        Entry.Restored restored = RestoreMarks.read(files);
        return new Recovery(
                scan,
                replay,
                budgets,
                unlogged,
                restored != null
                        || reserve.hasFailure()
                        || !budgets.isOfThisBoot(uptime)
                        || (replay.tailUnknown && !replay.open.isEmpty()),
                restored);
    }

    private static @Nullable Checkpoint outside(LogSettings settings, StateOptions options, Head head)
            throws IOException {
        List<Verifier> keys = settings.keys().verifiers();
        if (options.fleet() != null && options.fleet().checkpoint() != null) {
            return OutsideCheckpoint.verify(options.fleet().checkpoint(), "the fleet's checkpoint", keys);
        }
        Path file = settings.outsideCheckpoint();
        Checkpoint outside =
                file == null ? null : OutsideCheckpoint.read(settings.files().disk(), file, keys);
        if (file != null && outside == null && head.checkpoint().size() > 1) {
            Warnings.log(file + " does not exist yet, so no earlier rollback can be detected.");
        }
        return outside;
    }

    /** Records what was found, and starts the log. If a crash cuts this short, the next owner does it again. */
    void start(EvidenceLog log, StateTables tables, Clock clock) throws IOException {
        Journal journal = log.journal();
        boolean crashed = restored != null || (!scan.isStopped() && scan.end().index() > 1);
        synchronized (journal) {
            if (crashed) {
                journal.append(new Entry.Recovered(clock.wallMillis(), tailUnknown));
            }
            if (restored != null) {
                journal.append(restored);
            }
            unlogged.forEach(journal::append);
            if (scan.end().segment() > scan.head().segment()) {
                // The crash may have cut this segment's opening short, and the next recovery will start from it.
                replay.open.values().forEach(journal::append);
                replay.streamed.values().forEach(journal::append);
                tables.opening().forEach(journal::append);
            }
            for (Entry.StillOpen act : replay.open.values()) {
                Entry.Ending ending = tables.acts.abandoned(act, tailUnknown);
                if (restored != null) {
                    ending = new Entry.InDoubt(
                            ending.act(), ending.afterMillis(), "it was open when the backup was taken");
                }
                if (ending instanceof Entry.NeverConsumed && replay.marks.size() > 0 && replay.marks.clear(idOf(act))) {
                    journal.append(new Entry.Unmarked(idOf(act)));
                }
                journal.append(ending);
            }
        }
        tables.budgets.accounts().recordStart();
        log.start(scan, tables, crashed || !unlogged.isEmpty());
    }

    private static ActId idOf(Entry.StillOpen act) {
        try {
            return DescriptorCodec.decode(act.validation().descriptor()).id();
        } catch (MalformedCborException e) {
            throw new IllegalStateException("a validation in the log describes no act", e);
        }
    }
}
