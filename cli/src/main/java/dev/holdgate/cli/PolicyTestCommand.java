package dev.holdgate.cli;

import dev.holdgate.cli.policy.Case;
import dev.holdgate.cli.policy.CaseFile;
import dev.holdgate.cli.terminal.JsonLine;
import dev.holdgate.cli.terminal.Text;
import dev.holdgate.ped.internal.policy.Policy;
import dev.holdgate.ped.internal.policy.WrittenRule;
import dev.holdgate.ped.internal.policy.rule.Applicability;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "test", description = "Run files of acts and expected outcomes, and list the rules that none reaches.")
final class PolicyTestCommand extends Action {
    @Parameters(index = "0", paramLabel = "P", description = "The policy file.")
    private Path file;

    @Parameters(index = "1..*", paramLabel = "TESTS", description = "Default: NAME.test.yaml beside NAME.yaml.")
    private List<Path> testFiles = new ArrayList<>();

    @Option(names = "--strict", description = "Exit with 3 for a rule that no case reaches, too.")
    private boolean strict;

    @Option(names = "--explain", description = "Say how each rule stands to each case that fails.")
    private boolean explain;

    @Option(names = "--json", description = "Print a JSON object for each case and each rule that none reaches.")
    private boolean json;

    /** Returns where a policy's tests are, unless they are named. */
    static Path testsOf(Path policy) {
        String name = String.valueOf(policy.getFileName());
        return policy.resolveSibling(name.replaceFirst("(?i)\\.(ya?ml|json)$", "") + ".test.yaml");
    }

    @Override
    ExitStatus run() {
        Policy policy = Policy.load(file);
        List<Case> cases = (testFiles.isEmpty() ? List.of(testsOf(file)) : testFiles)
                .stream()
                        .flatMap(tests -> CaseFile.load(tests, policy).stream())
                        .toList();
        int failed = 0;
        for (Case each : cases) {
            Case.Result result = each.run(policy);
            failed += result.mismatches().isEmpty() ? 0 : 1;
            print(each, result, policy);
        }
        List<WrittenRule> unreached = policy.rules().stream()
                .filter(written -> cases.stream()
                        .noneMatch(each -> Applicability.of(written.rule(), each.act()) == Applicability.APPLIES))
                .toList();
        unreached.forEach(this::print);
        if (!json) {
            terminal.out()
                    .line("%d passed, %d failed; %d of %s reached"
                            .formatted(
                                    cases.size() - failed,
                                    failed,
                                    policy.ruleCount() - unreached.size(),
                                    Text.count(policy.ruleCount(), "rule")));
        }
        return failed > 0 || (strict && !unreached.isEmpty()) ? ExitStatus.REFUSED : ExitStatus.OK;
    }

    private void print(Case each, Case.Result result, Policy policy) {
        boolean passed = result.mismatches().isEmpty();
        String decision = PolicyExplainCommand.words(result.decision());
        if (json) {
            JsonLine line = new JsonLine()
                    .put("case", each.name())
                    .put("place", each.place())
                    .put("result", passed ? "passed" : "failed")
                    .put("decision", decision);
            terminal.out().line(passed ? line : line.put("mismatch", String.join("; ", result.mismatches())));
        } else if (passed) {
            terminal.out().line("ok      " + each.name());
        } else {
            terminal.out().line("FAILED  " + each.name() + " (" + each.place() + ")");
            result.mismatches().forEach(mismatch -> terminal.out().line("        " + mismatch));
            terminal.out().line("        " + decision);
            if (explain) {
                PolicyExplainCommand.printRules(policy, each.act(), "        ", terminal.out());
            }
        }
    }

    private void print(WrittenRule unreached) {
        String name = unreached.rule().name();
        if (json) {
            terminal.out()
                    .line(new JsonLine()
                            .put("rule", name)
                            .put("place", unreached.file() + ":" + unreached.line())
                            .put("result", "unreached"));
        } else {
            terminal.out()
                    .line(unreached
                            .problem("no case reaches rule '" + name + "'")
                            .toString());
        }
    }
}
