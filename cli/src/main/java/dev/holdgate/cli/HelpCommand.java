package dev.holdgate.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "help", description = "Show a command's options, as in 'holdgate help policy check'.")
final class HelpCommand extends Action {
    @Parameters(paramLabel = "COMMAND", description = "The command's words. Without any, the commands are listed.")
    private List<String> words = new ArrayList<>();

    @Override
    ExitStatus run() {
        CommandLine command = HoldgateCommand.neededBy(words.toArray(String[]::new), terminal);
        for (String word : words) {
            CommandLine next = command.getSubcommands().get(word);
            if (next == null) {
                Set<String> known = command.getSubcommands().keySet();
                throw new Failure(
                        ExitStatus.BAD_INPUT,
                        "'" + command.getCommandSpec().qualifiedName() + "' has no command '" + word + "'"
                                + (known.isEmpty() ? "" : ". Its commands: " + String.join(", ", known)));
            }
            command = next;
        }
        command.usage(terminal.out().writer());
        return ExitStatus.OK;
    }
}
