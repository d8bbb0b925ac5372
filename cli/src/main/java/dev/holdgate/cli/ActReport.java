package dev.holdgate.cli;

import static java.util.stream.Collectors.joining;

import dev.holdgate.Code;
import dev.holdgate.Held;
import dev.holdgate.Outcome;
import dev.holdgate.Tensor;
import dev.holdgate.cli.terminal.JsonLine;
import dev.holdgate.cli.terminal.Printer;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Prints a line for each act, and keeps the exit status that the acts add up to. */
final class ActReport {
    private final Printer printer;
    private final boolean json;
    private final Map<String, Integer> counts = new LinkedHashMap<>();
    private ExitStatus status = ExitStatus.OK;

    ActReport(Printer printer, boolean json) {
        this.printer = printer;
        this.json = json;
    }

    void add(Tensor tensor, Held act, Outcome outcome, @Nullable Path receipt) {
        String word = word(outcome).replace('_', ' ');
        counts.merge(word, 1, Integer::sum);
        status = status.or(statusOf(outcome));
        if (json) {
            JsonLine line = json(tensor, act, outcome);
            printer.line(receipt == null ? line : line.put("receipt", receipt.toString()));
        } else {
            printer.line("%-8s  %s  %s  %s".formatted(word, tensor.name(), tensor, detail(act, outcome)));
        }
    }

    ExitStatus status() {
        return isBroken() ? ExitStatus.FAULT : status;
    }

    boolean isBroken() {
        return printer.isBroken();
    }

    /** Returns a line such as {@code 3 released, 1 denied}. */
    String summary() {
        return counts.isEmpty()
                ? "no tensors to release"
                : counts.entrySet().stream()
                        .map(count -> count.getValue() + " " + count.getKey())
                        .collect(joining(", "));
    }

    private static String word(Outcome outcome) {
        return switch (outcome) {
            case Outcome.Released _ -> "released";
            case Outcome.Denied _ -> "denied";
            case Outcome.Pending _ -> "pending";
            case Outcome.InDoubt _ -> "in_doubt";
        };
    }

    private static ExitStatus statusOf(Outcome outcome) {
        return switch (outcome) {
            case Outcome.Released _ -> ExitStatus.OK;
            case Outcome.Denied denied -> denied.code() == Code.FAIL_CLOSED ? ExitStatus.FAULT : ExitStatus.REFUSED;
            case Outcome.Pending _ -> ExitStatus.REFUSED;
            case Outcome.InDoubt _ -> ExitStatus.FAULT;
        };
    }

    private static String detail(Held act, Outcome outcome) {
        return switch (outcome) {
            case Outcome.Released released ->
                released.reduction().map(steps -> "reduced by " + steps + " ").orElse("") + "-> "
                        + released.path().map(Path::toString).orElse("standard output");
            case Outcome.Denied denied -> denied.toString();
            case Outcome.Pending pending ->
                "%s (%s): it needs a review. Run again with --wait, and have it approved meanwhile."
                        .formatted(Code.HUMAN_REVIEW_REQUIRED.id(), pending.rule());
            case Outcome.InDoubt(String _, String reason) ->
                "some or all of act %s may have left: %s".formatted(act.id(), reason);
        };
    }

    private static JsonLine json(Tensor tensor, Held act, Outcome outcome) {
        JsonLine line = new JsonLine()
                .put("tensor", tensor.name())
                .put("outcome", word(outcome))
                .put("custody", act.custody().name().toLowerCase(Locale.ROOT))
                .put("act", outcome instanceof Outcome.Released released ? released.id() : act.id());
        return switch (outcome) {
            case Outcome.Released released -> {
                released.reduction()
                        .ifPresent(steps -> line.put("parent", act.id()).put("reduction", steps.toString()));
                released.path().ifPresent(path -> line.put("path", path.toString()));
                released.offset().ifPresent(offset -> line.put("offset", offset));
                yield line.put("digest", released.digest()).put("digest_key", released.digestKey());
            }
            case Outcome.Denied denied ->
                line.put("code", denied.code().id())
                        .put("rule", denied.rule())
                        .put("reason", denied.reason())
                        .put("remedy", denied.remedy());
            case Outcome.Pending pending ->
                line.put("code", Code.HUMAN_REVIEW_REQUIRED.id()).put("rule", pending.rule());
            case Outcome.InDoubt(String _, String reason) ->
                line.put("code", Code.FAIL_CLOSED.id())
                        .put("rule", "sink:delivery")
                        .put("reason", reason);
        };
    }
}
