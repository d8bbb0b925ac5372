package dev.holdgate.release;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.holdgate.Destination;
import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.Tensor;
import dev.holdgate.cli.InProcess;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.region.Backends;
import dev.holdgate.region.PoolLimits;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/** What scripts rely on in the command: its flags, and the exit status and JSON of some samples. */
final class Commands {
    static final ObjectMapper JSON = new ObjectMapper();
    static final String REQUIRED = " is required";

    private Commands() {}

    /** Records a release, in a directory whose {@code samples.json} has the commands to run. */
    static void main(String[] arguments) throws IOException {
        Path frozen = Path.of(arguments[0]);
        Files.write(frozen.resolve("flags.txt"), flags(InProcess.commands()));
        JSON.writerWithDefaultPrettyPrinter()
                .writeValue(frozen.resolve("samples.json").toFile(), run(frozen, Files.createTempDirectory("samples")));
    }

    /** Returns lines such as {@code holdgate release --to VALUE} and {@code holdgate release --to VALUE is required}. */
    static Set<String> flags(CommandLine command) {
        String name = command.getCommandSpec().qualifiedName();
        Set<String> lines = new TreeSet<>(List.of(name));
        for (ArgSpec argument : command.getCommandSpec().args()) {
            String value = (argument.arity().min() > 0 ? " VALUE" : "") + (argument.isMultiValue() ? "..." : "");
            List<String> spellings = argument instanceof OptionSpec option
                    ? Stream.of(option.names()).map(flag -> flag + value).toList()
                    : List.of("ARGUMENT-"
                            + (((PositionalParamSpec) argument).index().min() + 1));
            for (String spelling : spellings) {
                lines.add(name + " " + spelling);
                if (argument.required() && argument.group() == null) {
                    lines.add(name + " " + spelling + REQUIRED);
                }
            }
        }
        command.getSubcommands().values().forEach(subcommand -> lines.addAll(flags(subcommand)));
        return lines;
    }

    /**
     * Runs the samples in order, and returns each with its {@code status} and the {@code json} that it printed. In a
     * command, <code>{dir}</code> is the scratch directory, and any other name in braces is that member of the first
     * line that had it.
     */
    static List<JsonNode> run(Path frozen, Path scratch) throws IOException {
        Frozen.copy(frozen, scratch);
        Map<String, String> names = new HashMap<>(Map.of("dir", scratch.toString()));
        List<JsonNode> results = new ArrayList<>();
        for (JsonNode sample : JSON.readTree(scratch.resolve("samples.json").toFile())) {
            InProcess run = sample.has("owner") ? runBesideAnOwner(sample, names, scratch) : run(sample, names);
            ObjectNode result = ((ObjectNode) sample).put("status", run.status());
            var json = result.putArray("json");
            // A stream's text may have standard output, so its JSON goes to standard error.
            String command = sample.get("command").asText();
            String printed = !command.endsWith("--json") ? "" : command.startsWith("stream") ? run.err() : run.out();
            for (String line :
                    printed.lines().filter(text -> text.startsWith("{")).toList()) {
                JSON.readTree(line).forEachEntry((name, value) -> names.putIfAbsent(name, value.asText()));
                json.add(JSON.readTree(line.replace(scratch.toString(), "{dir}")));
            }
            results.add(result);
        }
        return results;
    }

    private static InProcess run(JsonNode sample, Map<String, String> names) {
        Pattern name = Pattern.compile("\\{(\\w+)}");
        return InProcess.run(
                sample.path("input").asText(),
                Stream.of(sample.get("command").asText().split(" "))
                        .map(word -> name.matcher(word)
                                .replaceAll(found -> Matcher.quoteReplacement(names.getOrDefault(found.group(1), ""))))
                        .toArray(String[]::new));
    }

    /** The owner has an act in review, which is <code>{review}</code>, and a shadow policy that disagrees about it. */
    private static InProcess runBesideAnOwner(JsonNode sample, Map<String, String> names, Path directory) {
        EmbeddedPed ped = EmbeddedPed.open(directory.resolve("policy.yaml"), directory.resolve("state"));
        try (Egress egress = Egress.builder()
                .backend(Backends.cpu(PoolLimits.defaults().capacityBytes(1 << 20)))
                .ped(ped)
                .build()) {
            ped.startShadow(directory.resolve("nothing.yaml"));
            Intent intent = Intent.to("app").purpose("export").into(Destination.buffer(ByteBuffer.allocate(4)));
            var _ = egress.hold(Tensor.of(new float[1]), intent).release().join();
            Site.await(() -> ped.shadowReport().orElseThrow().compared() > 0);
            names.put("review", ped.reviews().getFirst().id());
            InProcess run = run(sample, names);
            Site.await(() -> egress.status().acts() == ped.reviews().size());
            return run;
        }
    }
}
