package dev.holdgate.cli;

import dev.holdgate.cli.policy.Lint;
import dev.holdgate.cli.terminal.JsonLine;
import dev.holdgate.cli.terminal.Text;
import dev.holdgate.ped.PolicyException;
import dev.holdgate.ped.PolicyException.Problem;
import dev.holdgate.ped.internal.policy.Policy;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "check", description = "List a policy's errors, or else its rules that can never apply.")
final class PolicyCheckCommand extends Action {
    @Parameters(paramLabel = "P", arity = "1..*", description = "The policy file, or several.")
    private List<Path> files;

    @Option(names = "--strict", description = "Exit with 2 for a warning too.")
    private boolean strict;

    @Option(names = "--json", description = "Print a JSON object for each problem, and nothing else.")
    private boolean json;

    @Override
    ExitStatus run() {
        ExitStatus status = ExitStatus.OK;
        for (Path file : files) {
            status = status.or(check(file));
        }
        return status;
    }

    private ExitStatus check(Path file) {
        Policy policy;
        try {
            policy = Policy.load(file);
        } catch (PolicyException invalid) {
            invalid.problems().forEach(problem -> print("error", problem));
            return ExitStatus.BAD_INPUT;
        }
        policy.notes().forEach(note -> print("note", note));
        List<Problem> warnings = Lint.warnings(policy);
        warnings.forEach(warning -> print("warning", warning));
        if (!json) {
            String verdict = warnings.isEmpty() ? "ok" : "valid, with " + Text.count(warnings.size(), "warning");
            terminal.out().line(file + ": " + verdict + ": " + PolicyCommand.summary(policy));
        }
        return strict && !warnings.isEmpty() ? ExitStatus.BAD_INPUT : ExitStatus.OK;
    }

    private void print(String severity, Problem problem) {
        if (json) {
            terminal.out()
                    .line(new JsonLine()
                            .put("severity", severity)
                            .put("file", problem.file().toString())
                            .put("line", problem.line())
                            .put("column", problem.column())
                            .put("message", problem.message()));
        } else if (!severity.equals("error")) {
            String message = severity + ": " + problem.message();
            terminal.err().line(new Problem(problem.file(), problem.line(), problem.column(), message).toString());
        } else {
            terminal.err().line(problem.toString());
        }
    }
}
