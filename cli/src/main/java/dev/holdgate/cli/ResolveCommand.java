package dev.holdgate.cli;

import dev.holdgate.format.act.ActId;
import dev.holdgate.ped.internal.control.Doubts;
import dev.holdgate.ped.internal.state.StateOptions;
import dev.holdgate.spi.state.Resolution;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "resolve",
        description = {
            "Record how an act in doubt ended, once you have found that out from its destination.",
            "After --no-effect, the same payment or call is no longer refused as a duplicate."
        })
final class ResolveCommand extends Action {

    @Parameters(paramLabel = "ID", description = "The act, as 'audit list --outcome in_doubt' gives it.")
    private String act;

    @Mixin
    private ExistingState state;

    @ArgGroup(multiplicity = "1")
    private Finding finding;

    @Option(names = "--by", paramLabel = "NAME", description = "Who found it out. The default is this process's user.")
    private String by = System.getProperty("user.name");

    @Option(
            names = "--checkpoint",
            paramLabel = "FILE",
            description = "The owner's outside checkpoint, to check and update if no owner is running.")
    private @Nullable Path checkpoint;

    /** Exactly one is set. */
    static final class Finding {
        @Option(names = "--effected", description = "It took effect.")
        boolean effected;

        @Option(names = "--no-effect", description = "It had no effect.")
        boolean noEffect;
    }

    @Override
    ExitStatus run() {
        try {
            if (!finding.effected && !finding.noEffect) {
                throw new IllegalArgumentException("say whether it took effect");
            }
            Resolution resolution = state.ask(StateOptions.defaults().withOutsideCheckpoint(checkpoint), owner -> {
                Resolution found = new Resolution(ActId.parse(act), finding.effected, by);
                Doubts.resolve(owner, state.directory(), found);
                return found;
            });
            terminal.out().line("resolved: " + resolution.act() + " " + words(resolution));
            return ExitStatus.OK;
        } catch (IllegalArgumentException e) {
            throw new Failure(ExitStatus.BAD_INPUT, Failure.reason(e), e);
        }
    }

    static String words(Resolution resolution) {
        return (resolution.effected() ? "took effect" : "had no effect") + ", says " + resolution.by();
    }
}
