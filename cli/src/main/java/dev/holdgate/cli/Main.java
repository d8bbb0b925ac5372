package dev.holdgate.cli;

import static java.util.stream.Collectors.joining;

import dev.holdgate.cli.terminal.LogLines;
import dev.holdgate.cli.terminal.Terminal;
import dev.holdgate.ped.PolicyException;
import dev.holdgate.ped.StateException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Runs a command line, and turns every way in which it can end into a message and an exit status. */
public final class Main {
    /** The others start sooner without the Vector API. {@code release} loads it if its file is large. */
    private static final Set<String> HASHING_COMMANDS = Set.of("serve", "stream", "mcp", "receipt", "doctor");

    private Main() {}

    public static void main(String[] args) {
        prepareJvm();
        if (args.length > 0 && HASHING_COMMANDS.contains(args[0])) {
            VectorModule.load();
        }
        System.exit(run(Terminal.system(), args));
    }

    static void prepareJvm() {
        Locale.setDefault(Locale.ROOT);
        LogLines.install();
        // Picocli would otherwise open every jar in search of Groovy.
        System.setProperty("picocli.disable.closures", "true");
    }

    static int run(Terminal terminal, String... args) {
        int status;
        try {
            status = HoldgateCommand.neededBy(args, terminal)
                    .setExpandAtFiles(false)
                    .setCaseInsensitiveEnumValuesAllowed(true)
                    .registerConverter(Path.class, Main::path)
                    .setOut(terminal.out().writer())
                    .setErr(terminal.err().writer())
                    .setParameterExceptionHandler((misuse, _) -> misused(terminal, misuse))
                    .setExecutionExceptionHandler((failure, _, _) -> failed(terminal, failure))
                    .execute(args);
        } catch (VirtualMachineError | LinkageError fault) {
            status = failed(terminal, fault);
        }
        terminal.err().flushNotice();
        if (terminal.out().isBroken()) {
            terminal.error("standard output could not be written");
            return ExitStatus.FAULT.code();
        }
        return status;
    }

    /** An empty path is most often an unset shell variable, and would otherwise mean the working directory. */
    private static Path path(String text) {
        if (text.isEmpty()) {
            throw new TypeConversionException("the path is empty");
        }
        return Path.of(text);
    }

    private static int misused(Terminal terminal, ParameterException misuse) {
        CommandLine command = misuse.getCommandLine();
        List<String> near =
                misuse instanceof UnmatchedArgumentException unmatched ? unmatched.getSuggestions() : List.of();
        terminal.error(misuse.getMessage()
                + (near.isEmpty() ? "" : near.stream().collect(joining(" or ", ". Did you mean ", "?"))));
        if ("Missing required subcommand".equals(misuse.getMessage())) {
            terminal.err()
                    .line("Its commands: "
                            + String.join(", ", command.getSubcommands().keySet()) + ".");
        }
        terminal.err().line("Try '" + command.getCommandSpec().qualifiedName() + " --help'.");
        return ExitStatus.BAD_INPUT.code();
    }

    private static int failed(Terminal terminal, Throwable thrown) {
        switch (thrown) {
            case Failure failure -> {
                terminal.error(Failure.reason(failure));
                return failure.status().code();
            }
            case PolicyException invalid -> {
                invalid.problems().forEach(problem -> terminal.err().line(problem.toString()));
                return ExitStatus.BAD_INPUT.code();
            }
            case IOException _, StateException _, IllegalStateException _ -> terminal.error(Failure.reason(thrown));
            default -> terminal.error("fault: " + thrown);
        }
        return ExitStatus.FAULT.code();
    }
}
