package dev.holdgate.cli;

import dev.holdgate.ped.internal.control.Owners;
import dev.holdgate.ped.internal.policy.live.PolicyControl;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The option that names a running owner, for the commands that act on its policy. */
final class RunningPolicy {
    @Option(names = "--state", paramLabel = "DIR", required = true, description = "The running owner's state.")
    private Path state;

    interface Request<T> {
        T of(PolicyControl policy) throws IOException;
    }

    <T> T ask(Request<T> request) {
        Optional<T> answer;
        try {
            answer = Owners.askIfRunning(state, owner -> request.of(owner.policy()));
        } catch (IOException e) {
            throw new Failure(ExitStatus.FAULT, Failure.reason(e), e);
        }
        return answer.orElseThrow(() -> new Failure(
                ExitStatus.BAD_INPUT,
                state + ": no running owner can be reached there by this user; one that starts reads its policy then"));
    }
}
