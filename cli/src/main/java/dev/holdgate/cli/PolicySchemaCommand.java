package dev.holdgate.cli;

import dev.holdgate.cli.policy.PolicySchema;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(name = "schema", description = "Print the JSON Schema of a policy file, for editors.")
final class PolicySchemaCommand extends Action {

    @Override
    ExitStatus run() throws IOException {
        PolicySchema.json().lines().forEach(terminal.out()::line);
        return ExitStatus.OK;
    }
}
