package dev.holdgate.cli;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.cli.sandbox.ConfinedServer;
import dev.holdgate.cli.serve.ApiKeys;
import dev.holdgate.data.Canonical;
import dev.holdgate.micrometer.HoldgateMetrics;
import dev.holdgate.openai.ModelServer;
import dev.holdgate.openai.OpenAiServer;
import dev.holdgate.region.Backends;
import dev.holdgate.spi.ped.Declaration;
import dev.holdgate.spi.ped.PolicyDomain;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "serve",
        description = "Serve OpenAI's routes as the only way out of a model server, until it is stopped.")
final class ServeCommand extends Action {
    private static final Duration POLL = Duration.ofMillis(200);

    @Mixin
    private PedOptions ped;

    @Option(
            names = "--to",
            paramLabel = "NAME",
            required = true,
            description = "The policy's destination of the type caller, which stands for the clients.")
    private String to;

    @Mixin
    private FrontOptions front;

    @Mixin
    private ModelServerOptions model;

    private List<String> models = List.of();
    private String lastProblem = "";

    @Override
    ExitStatus run() {
        OpenAiServer.Builder server;
        ModelServer running;
        ConfinedServer.Settings settings;
        try {
            running = model.unconfined();
            settings = running != null
                    ? null
                    : model.confined(Stream.concat(ped.paths().stream(), front.secrets().stream())
                            .toList());
            server = front.builder(Intent.to(to), new ApiKeys(ped.state()));
        } catch (IllegalArgumentException | IOException e) {
            throw new Failure(ExitStatus.BAD_INPUT, Failure.reason(e), e);
        }
        try (StopSignal signal = new StopSignal(front.grace());
                PolicyDomain domain = openPed();
                Egress egress =
                        Egress.builder().backend(Backends.cpu()).ped(domain).build();
                ConfinedServer confined = settings == null ? null : ConfinedServer.start(settings, this::notice)) {
            ModelServer relayed = running == null ? ModelServer.confined(requireNonNull(confined)::connect) : running;
            domain.reportFrom(() -> egress.whyNotReady().or(() -> whyNotServing(domain, relayed)), egress::status);
            if (confined != null) {
                confined.awaitReady(() -> signal.isRaised() || lists(relayed));
            }
            while (models.isEmpty() && !signal.isRaised() && !lists(relayed)) {
                Thread.sleep(POLL);
            }
            return signal.isRaised() ? ExitStatus.OK : serve(server.relay(egress, relayed), egress, domain, signal);
        } catch (IOException | InterruptedException e) {
            throw new Failure(ExitStatus.FAULT, Failure.reason(e), e);
        }
    }

    private PolicyDomain openPed() {
        PolicyDomain opened = ped.open();
        if (!declaresClients(opened)) {
            opened.close();
            throw new Failure(ExitStatus.BAD_INPUT, undeclared(opened));
        }
        return opened;
    }

    private boolean declaresClients(PolicyDomain domain) {
        Declaration declared = domain.destinations().get(Canonical.name(to));
        return declared != null && declared.type().equals(Declaration.CALLER);
    }

    private String undeclared(PolicyDomain domain) {
        return "--to must name a destination of the type caller, and the policy has no " + to
                + ": {type: caller}. It declares "
                + new TreeSet<>(domain.destinations().keySet());
    }

    private Optional<String> whyNotServing(PolicyDomain domain, ModelServer server) {
        if (!declaresClients(domain)) {
            return Optional.of(undeclared(domain));
        }
        try {
            var _ = server.models();
            return Optional.empty();
        } catch (IOException e) {
            return Optional.of("waiting for the model server: " + Failure.reason(e));
        }
    }

    private boolean lists(ModelServer server) {
        try {
            models = server.models();
            return true;
        } catch (IOException e) {
            String problem = Failure.reason(e);
            if (!problem.equals(lastProblem)) {
                notice("waiting for the model server: " + problem);
                lastProblem = problem;
            }
            return false;
        }
    }

    private ExitStatus serve(OpenAiServer.Builder builder, Egress egress, PolicyDomain domain, StopSignal signal)
            throws IOException, InterruptedException {
        models.forEach(builder::model);
        builder.ready(() -> egress.isReady() && declaresClients(domain))
                .live(() -> egress.fault().isEmpty());
        if (front.servesMetrics()) {
            PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
            new HoldgateMetrics(egress).bindTo(meters);
            new JvmMemoryMetrics().bindTo(meters);
            builder.page("/metrics", "text/plain; version=0.0.4; charset=utf-8", meters::scrape);
        }
        if (front.takesOnlyKeys() && new ApiKeys(ped.state()).isEmpty()) {
            notice("no client has a key yet; 'holdgate client add' makes one");
        }
        try (OpenAiServer server = builder.start()) {
            notice("serving " + String.join(", ", models) + " at " + server.url());
            for (boolean declared = true; !signal.isRaised() && egress.fault().isEmpty(); Thread.sleep(POLL)) {
                boolean was = declared;
                declared = declaresClients(domain);
                if (was && !declared) {
                    notice("not ready since the reload: " + undeclared(domain));
                }
            }
            notice("stopping; open answers have " + front.grace().toSeconds() + " s to finish");
        }
        if (egress.fault().isPresent()) {
            throw new Failure(
                    ExitStatus.FAULT,
                    "the controller has latched shut: "
                            + egress.fault().get().getClass().getName());
        }
        return ExitStatus.OK;
    }

    private synchronized void notice(String line) {
        terminal.error(line);
    }
}
