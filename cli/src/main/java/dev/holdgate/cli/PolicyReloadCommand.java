package dev.holdgate.cli;

import dev.holdgate.ped.PolicyException;
import dev.holdgate.ped.internal.policy.live.PolicyControl;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "reload",
        description = {
            "Have a running owner read its policy file again, and put it in force.",
            "A file that is replaced by a rename needs no reload. One that is edited in place does, and so does taking a fleet back to an earlier policy."
        })
final class PolicyReloadCommand extends Action {
    @Mixin
    private RunningPolicy running;

    @Override
    ExitStatus run() {
        try {
            PolicyControl.Reloaded now = running.ask(PolicyControl::reload);
            terminal.out()
                    .line(now.file()
                            + (now.changed() ? ": in force, in epoch " : ": unchanged, still in epoch ")
                            + now.epoch());
            return ExitStatus.OK;
        } catch (PolicyException invalid) {
            invalid.problems().forEach(problem -> terminal.err().line(problem.toString()));
            throw new Failure(ExitStatus.BAD_INPUT, "not reloaded: the old policy is still in force", invalid);
        }
    }
}
