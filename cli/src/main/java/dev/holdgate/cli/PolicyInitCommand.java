package dev.holdgate.cli;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "init", description = "Write a commented starter policy, and tests for it. It replaces no file.")
final class PolicyInitCommand extends Action {
    @Parameters(paramLabel = "P", arity = "0..1", description = "The policy file to write. Default: policy.yaml.")
    private Path file = Path.of("policy.yaml");

    @Override
    ExitStatus run() {
        Path policy = Files.isDirectory(file) ? file.resolve("policy.yaml") : file;
        Path tests = PolicyTestCommand.testsOf(policy);
        for (Path each : List.of(policy, tests)) {
            if (Files.exists(each, NOFOLLOW_LINKS)) {
                throw new Failure(ExitStatus.BAD_INPUT, each + ": is there already; remove it, or name another file");
            }
        }
        write("starter.yaml", policy);
        write("starter.test.yaml", tests);
        return ExitStatus.OK;
    }

    private void write(String resource, Path target) {
        try (InputStream starter = requireNonNull(PolicyInitCommand.class.getResourceAsStream(resource))) {
            Files.copy(starter, target);
        } catch (IOException e) {
            throw new Failure(ExitStatus.BAD_INPUT, target + ": cannot be written: " + Failure.reason(e), e);
        }
        terminal.out().line("wrote " + target);
    }
}
