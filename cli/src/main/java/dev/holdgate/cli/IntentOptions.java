package dev.holdgate.cli;

import dev.holdgate.Intent;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that say where an output is to go, why, and for whom. */
final class IntentOptions {
    @Option(names = "--to", paramLabel = "NAME", required = true, description = "A destination of the policy.")
    private String destination;

    @Option(names = "--purpose", paramLabel = "X", required = true, description = "What the output is for.")
    private String purpose;

    @Option(names = "--model", paramLabel = "M", description = "The model that made the output. No default.")
    private @Nullable String model;

    @Option(names = "--tenant", paramLabel = "T", description = "Whose output it is. No default.")
    private @Nullable String tenant;

    @Option(names = "--agent", paramLabel = "A", description = "The agent that asks for the act.")
    private @Nullable String agent;

    @Option(names = "--runtime", paramLabel = "R", description = "What ran the model.")
    private @Nullable String runtime;

    @Option(names = "--data-class", paramLabel = "C", description = "The most sensitive class of data that went in.")
    private @Nullable String dataClass;

    @Option(names = "--residency", paramLabel = "J", split = ",", description = "The only jurisdictions it may go to.")
    private @Nullable List<String> residency;

    @Mixin
    private LabelOptions labels = new LabelOptions();

    Intent intent() {
        try {
            Intent intent = Intent.to(destination).purpose(purpose);
            intent = model == null ? intent : intent.model(model);
            intent = agent == null ? intent : intent.agent(agent);
            intent = runtime == null ? intent : intent.runtime(runtime);
            intent = dataClass == null ? intent : intent.dataClass(dataClass);
            intent = residency == null
                    ? intent
                    : intent.residency(residency.stream().map(String::strip).toList());
            return labels.addTo(tenant == null ? intent : intent.tenant(tenant));
        } catch (IllegalArgumentException e) {
            throw new Failure(ExitStatus.BAD_INPUT, Failure.reason(e), e);
        }
    }
}
