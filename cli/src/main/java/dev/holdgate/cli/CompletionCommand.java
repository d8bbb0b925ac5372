package dev.holdgate.cli;

import java.io.PrintWriter;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;

@Command(
        name = "completion",
        description = {
            "Print a script with which bash or zsh completes commands and options.",
            "To use it: source <(holdgate completion)"
        })
final class CompletionCommand extends Action {
    private enum Shell {
        BASH,
        ZSH
    }

    @Parameters(arity = "0..1", paramLabel = "bash|zsh", description = "The shell. One script serves both.")
    @SuppressWarnings("UnusedVariable") // It is there to refuse the name of another shell.
    private Shell shell = Shell.BASH;

    @Override
    ExitStatus run() {
        CommandLine all = HoldgateCommand.all(terminal);
        all.getCommandSpec().removeSubcommand("help");
        all.addSubcommand("help", namesOf(all));
        PrintWriter out = terminal.out().writer();
        out.print(AutoComplete.bash("holdgate", all));
        out.flush();
        return ExitStatus.OK;
    }

    /** Returns the same commands without their options, which is what may follow {@code help}. */
    private static CommandSpec namesOf(CommandLine command) {
        CommandSpec names = CommandSpec.create();
        command.getSubcommands().forEach((name, below) -> names.addSubcommand(name, namesOf(below)));
        return names;
    }
}
