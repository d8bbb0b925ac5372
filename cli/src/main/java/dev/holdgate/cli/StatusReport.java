package dev.holdgate.cli;

import dev.holdgate.DiskHeadroom;
import dev.holdgate.cli.terminal.JsonLine;
import dev.holdgate.cli.terminal.Text;
import dev.holdgate.ped.internal.control.OwnerStatus;
import dev.holdgate.ped.internal.control.OwnerStatus.BudgetUse;
import dev.holdgate.ped.internal.control.OwnerStatus.Load;
import dev.holdgate.ped.internal.control.OwnerStatus.PolicyInForce;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.log.LogFiles;
import dev.holdgate.ped.internal.policy.live.Rollout;
import dev.holdgate.ped.internal.state.StateSummary;
import dev.holdgate.ped.internal.state.StateSummary.RollbackCheck;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What {@code holdgate status} prints, as text and as JSON.
 *
 * @param found what the directory's files say
 * @param owner what its owner says, or null if none answers
 */
record StatusReport(
        Path directory, StateSummary found, @Nullable OwnerStatus owner) {
    private static final long SECONDS_PER_DAY = 86_400;

    List<String> lines() {
        List<String> lines = new ArrayList<>();
        String why = whyNotReady();
        lines.add(line("state", directory.toString()));
        lines.add(line("log", found.log() + ", " + Text.count(found.records(), "record")));
        lines.add(line(
                "owner",
                owner != null ? "running" : found.closed() || found.restored() ? "none" : "none that answers"));
        lines.add(line("ready", why == null ? "yes" : "no: " + why));
        lines.add(line("policy", "epoch " + found.epochs().policy() + (owner == null ? "" : text(owner.policy()))));
        if (owner != null && owner.policy().problem() != null) {
            owner.policy().problem().message().lines().forEach(each -> lines.add(line("", each)));
        }
        lines.add(line(
                "revoked",
                found.revocations().size() + " in force, in epoch "
                        + found.epochs().revocation()));
        if (owner != null) {
            if (owner.load() != null) {
                lines.add(line("load", text(owner.load())));
            }
            List<String> budgets = text(owner.budgets());
            for (int i = 0; i < budgets.size(); i++) {
                lines.add(line(i == 0 ? "budgets" : "", budgets.get(i)));
            }
        }
        lines.add(line("disk", text(disk())));
        if (owner != null && owner.compactionProblem() != null) {
            lines.add(line("", owner.compactionProblem()));
        }
        lines.add(line("rollback", rollback()));
        return lines;
    }

    private static String line(String part, String finding) {
        return "%-8s  %s".formatted(part, finding);
    }

    private @Nullable String whyNotReady() {
        if (owner != null) {
            return owner.whyNotReady();
        }
        if (found.restored()) {
            return "no controller has run since the restore";
        }
        return found.closed()
                ? "no controller is running"
                : "no controller answers, and the log was not closed: one is starting, hangs or has crashed";
    }

    private DiskHeadroom disk() {
        return owner != null ? owner.disk() : new DiskHeadroom(new LogFiles(Disk.system(), directory).freeBytes(), 0);
    }

    private static String text(PolicyInForce policy) {
        return ", " + policy.file() + ": " + Text.count(policy.rules(), "rule") + ", "
                + Text.count(policy.destinations(), "destination");
    }

    private static String text(Load load) {
        return Text.count(load.acts(), "act") + " in flight, " + load.actsInReview() + " in review; "
                + Text.size(load.poolBytes()) + " of the pool's " + Text.size(load.poolCapacityBytes()) + " in use, "
                + Text.size(load.parkedBytes()) + " parked";
    }

    private static List<String> text(@Nullable List<BudgetUse> budgets) {
        if (budgets == null) {
            return List.of("unknown: the fleet's database does not answer");
        }
        return budgets.isEmpty()
                ? List.of("nothing spent")
                : budgets.stream().map(StatusReport::text).toList();
    }

    private static String text(BudgetUse use) {
        return "%3d%%  %s%s: %d of %d %s in %s"
                .formatted(
                        (long) (100.0 * use.used() / Math.max(1, use.limit())),
                        use.rule(),
                        use.holder() == null ? "" : ", " + holderKind(use) + " '" + use.holder() + "'",
                        use.used(),
                        use.limit(),
                        use.unit(),
                        Text.window(use.window()));
    }

    private static String holderKind(BudgetUse use) {
        return switch (use.per()) {
            case RULE, TENANT -> "tenant";
            case TASK -> "task";
            case VALUE -> "pseudonym";
        };
    }

    private static String text(DiskHeadroom disk) {
        return Text.size(disk.freeBytes()) + " free"
                + disk.timeLeft()
                        .map(left -> ", which lasts " + Text.roughly(left) + " at the log's recent "
                                + Text.size(bytesPerDay(disk)) + " a day")
                        .orElse("");
    }

    private static long bytesPerDay(DiskHeadroom disk) {
        return Math.round(disk.logBytesPerSecond() * SECONDS_PER_DAY);
    }

    /** An owner starts only if the log continues the checkpoint that it was given, and keeps that up to date. */
    private RollbackCheck rollbackCheck() {
        return owner != null && owner.checkpoint() != null ? RollbackCheck.ON : found.rollbackCheck();
    }

    private Path checkpoint() {
        return owner != null && owner.checkpoint() != null ? owner.checkpoint() : found.checkpoint();
    }

    private String rollback() {
        String checkpoint = "the checkpoint " + checkpoint();
        return switch (rollbackCheck()) {
            case ON -> "checked: the log continues " + checkpoint;
            case MISSING ->
                "not checked: " + checkpoint + " is missing, so a restore would not show; the next start makes"
                        + " it, if it can write to that folder";
            case UNWRITABLE ->
                "not checked: " + checkpoint
                        + " cannot be written, so a restore would not show unless the owner has --checkpoint";
            case FLEET -> "checked at each start, against the fleet's database";
        };
    }

    JsonLine json() {
        String why = whyNotReady();
        JsonLine line = new JsonLine()
                .put("state", directory.toString())
                .put("log", found.log())
                .put("records", found.records())
                .put("running", owner != null)
                .put("closed", found.closed())
                .put("ready", why == null);
        if (why != null) {
            line.put("not_ready", why);
        }
        line.put("policy_epoch", found.epochs().policy())
                .put("revocation_epoch", found.epochs().revocation())
                .put("revocations", found.revocations().size());
        if (owner != null) {
            putOwner(line, owner);
        }
        DiskHeadroom disk = disk();
        line.put("disk_free_bytes", disk.freeBytes()).put("log_bytes_per_day", bytesPerDay(disk));
        disk.timeLeft().ifPresent(left -> line.put("disk_seconds_left", left.toSeconds()));
        line.put("rollback_check", rollbackCheck().name().toLowerCase(Locale.ROOT));
        return rollbackCheck() == RollbackCheck.FLEET
                ? line
                : line.put("checkpoint", checkpoint().toString());
    }

    private static void putOwner(JsonLine line, OwnerStatus owner) {
        line.put("policy_file", owner.policy().file().toString())
                .put("policy_digest", owner.policy().digest());
        Rollout.Problem problem = owner.policy().problem();
        line.put(
                "policy_file_state",
                problem == null ? "in_force" : problem.kind().name().toLowerCase(Locale.ROOT));
        if (problem != null) {
            line.put("policy_problem", problem.message());
        }
        if (owner.compactionProblem() != null) {
            line.put("compaction_problem", owner.compactionProblem());
        }
        Load load = owner.load();
        if (load != null) {
            line.put("acts", load.acts())
                    .put("acts_in_review", load.actsInReview())
                    .put("pool_bytes", load.poolBytes())
                    .put("pool_capacity_bytes", load.poolCapacityBytes())
                    .put("parked_bytes", load.parkedBytes());
        }
        if (owner.budgets() != null) {
            line.putObjects(
                    "budgets", owner.budgets().stream().map(StatusReport::json).toList());
        }
    }

    private static JsonLine json(BudgetUse use) {
        JsonLine line = new JsonLine().put("rule", use.rule());
        if (use.holder() != null) {
            line.put(holderKind(use), use.holder());
        }
        return line.put("unit", use.unit())
                .put("used", use.used())
                .put("limit", use.limit())
                .put("window_seconds", use.window().toSeconds());
    }
}
