package dev.holdgate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.cli.report.Figures;
import dev.holdgate.cli.report.Html;
import dev.holdgate.cli.report.Page;
import dev.holdgate.cli.report.RevocationTable;
import dev.holdgate.cli.report.Verdict;
import dev.holdgate.ped.internal.audit.Report;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.policy.Policy;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A log that does not verify still gets its page, which says so first. */
@Command(name = "report", description = "Verify the log, and sum it up as one HTML page. Damage is exit 3.")
final class AuditReportCommand extends Action {
    @Mixin
    private AuditOptions options = new AuditOptions();

    @Mixin
    private ActFilter filter = new ActFilter();

    @Option(
            names = "--out",
            paramLabel = "FILE",
            description = "A new file, or an earlier report to replace. The default is standard output.")
    private @Nullable Path out;

    @Option(names = "--policy", paramLabel = "P", description = "The policy, for the limits of its budgets.")
    private @Nullable Path policyFile;

    @Override
    ExitStatus run() throws IOException {
        Instant since = filter.since();
        Instant until = filter.until();
        if (since != null && until != null && !since.isBefore(until)) {
            throw new Failure(ExitStatus.BAD_INPUT, "--since must be earlier than --until");
        }
        if (out != null) {
            requireReplaceable(out);
        }
        Policy policy = policyFile == null ? null : Policy.load(policyFile);
        List<AuditOptions.Log> logs = options.logs();
        boolean withBudgets = logs.size() == 1 && filter.namesAtMostATenant();
        Pass pass = read(logs, new Figures(new Figures.Query(since, until, filter.conditions(), withBudgets)));
        Figures recount = pass.figures.recount().orElse(null);
        if (recount != null) {
            pass = read(logs, recount);
        }
        List<Verdict> verdicts = pass.results.stream()
                .map(result -> Verdict.of(result, options.hasOutsideKeys(), options.hasOutsideCheckpoint()))
                .toList();
        RevocationTable revocations = RevocationTable.of(pass.revocations.changes(), pass.revocations.notes());
        write(Html.render(new Page(pass.figures, verdicts, revocations, policy, Instant.now())));
        pass.results.forEach(AuditOptions::intact);
        return ExitStatus.OK;
    }

    private record Pass(Figures figures, List<Report> results, RevocationTrail revocations) {}

    private Pass read(List<AuditOptions.Log> logs, Figures figures) {
        AuditQuery query = new AuditQuery(filter, terminal.progress());
        List<Report> results = new ArrayList<>();
        for (AuditOptions.Log log : logs) {
            results.add(query.read(log, figures::add, (_, record) -> {
                if (isWanted(record)) {
                    figures.add(record);
                }
            }));
        }
        return new Pass(figures, results, query.revocations());
    }

    /** One tenant's report must not show another's. */
    private boolean isWanted(Entry record) {
        return switch (record) {
            case Entry.RefusedMany flood -> filter.matches(flood);
            case Entry.Balance balance -> filter.matchesTenant(balance.tenant());
            default -> true;
        };
    }

    /** A slip of the keyboard must not overwrite a policy, a checkpoint or the log. It is found before the long read. */
    private static void requireReplaceable(Path file) {
        if (Files.isDirectory(file)) {
            throw new Failure(ExitStatus.BAD_INPUT, file + ": it is a directory");
        }
        if (!Files.isDirectory(file.toAbsolutePath().resolveSibling(""))) {
            throw new Failure(ExitStatus.BAD_INPUT, file + ": its directory does not exist");
        }
        if (Files.isRegularFile(file)) {
            try (InputStream in = Files.newInputStream(file)) {
                if (!Html.START.startsWith(new String(in.readNBytes(Html.START.length()), UTF_8))) {
                    throw new Failure(ExitStatus.BAD_INPUT, file + ": it exists already, and is not a report");
                }
            } catch (IOException e) {
                throw Failure.unreadable(file, e);
            }
        }
    }

    private void write(String html) {
        if (out == null) {
            html.lines().forEach(terminal.out()::line);
            return;
        }
        try {
            Files.writeString(out, html);
        } catch (IOException e) {
            throw new Failure(ExitStatus.FAULT, out + ": " + Failure.reason(e), e);
        }
    }
}
