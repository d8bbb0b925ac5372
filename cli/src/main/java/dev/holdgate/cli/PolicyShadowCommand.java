package dev.holdgate.cli;

import dev.holdgate.cli.terminal.JsonLine;
import dev.holdgate.cli.terminal.Printer;
import dev.holdgate.cli.terminal.Text;
import dev.holdgate.ped.ShadowReport;
import dev.holdgate.ped.ShadowReport.Disagreement;
import dev.holdgate.ped.internal.policy.live.PolicyControl;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "shadow",
        description = "Try a policy beside a running owner's. It can release nothing.",
        subcommands = {PolicyShadowCommand.Start.class, PolicyShadowCommand.Report.class, PolicyShadowCommand.Stop.class
        })
final class PolicyShadowCommand {
    @Command(name = "start", description = "Start comparing this policy's decisions with the live one's.")
    static final class Start extends Action {
        @Parameters(paramLabel = "P", description = "The policy to try. The owner reads it, once.")
        private Path file;

        @Mixin
        private RunningPolicy running;

        @Override
        ExitStatus run() {
            terminal.out().line(running.<String>ask(policy -> {
                policy.startShadow(file);
                return file + ": now the shadow policy";
            }));
            return ExitStatus.OK;
        }
    }

    @Command(name = "report", description = "List the disagreements so far.")
    static final class Report extends Action {
        @Mixin
        private RunningPolicy running;

        @Option(names = "--json", description = "Print a JSON object for each kind, then one with the totals.")
        private boolean json;

        @Option(names = "--strict", description = "Exit with 3 unless some acts were compared, and all agreed.")
        private boolean strict;

        @Override
        ExitStatus run() {
            ShadowReport report = running.ask(PolicyControl::shadowReport)
                    .orElseThrow(() -> new Failure(
                            ExitStatus.BAD_INPUT,
                            "the owner has no shadow policy; use 'holdgate policy shadow start'"));
            if (json) {
                printJson(report, terminal.out());
            } else {
                print(report, terminal.out());
            }
            return strict && (report.compared() == 0 || report.disagreed() > 0) ? ExitStatus.REFUSED : ExitStatus.OK;
        }
    }

    @Command(name = "stop", description = "Stop comparing, and list the disagreements.")
    static final class Stop extends Action {
        @Mixin
        private RunningPolicy running;

        @Override
        ExitStatus run() {
            running.ask(PolicyControl::stopShadow)
                    .ifPresentOrElse(
                            report -> print(report, terminal.out()),
                            () -> terminal.err().line("the owner has no shadow policy"));
            return ExitStatus.OK;
        }
    }

    private static void print(ShadowReport report, Printer out) {
        long unlisted = report.disagreed();
        for (Disagreement each : report.disagreements()) {
            out.line(Text.count(each.count(), "act") + ", first " + each.act());
            out.line("  live    " + each.live());
            out.line("  shadow  " + each.shadow());
            out.line("  fields  " + each.fields());
            unlisted -= each.count();
        }
        if (unlisted > 0) {
            out.line(Text.count(unlisted, "act") + " of other kinds");
        }
        out.line("%s: %d of %s decided differently, %d skipped"
                .formatted(report.file(), report.disagreed(), Text.count(report.compared(), "act"), report.skipped()));
    }

    private static void printJson(ShadowReport report, Printer out) {
        for (Disagreement each : report.disagreements()) {
            out.line(new JsonLine()
                    .put("count", each.count())
                    .put("act", each.act())
                    .put("live", each.live())
                    .put("shadow", each.shadow())
                    .put("fields", each.fields()));
        }
        out.line(new JsonLine()
                .put("file", report.file().toString())
                .put("compared", report.compared())
                .put("disagreed", report.disagreed())
                .put("skipped", report.skipped()));
    }
}
