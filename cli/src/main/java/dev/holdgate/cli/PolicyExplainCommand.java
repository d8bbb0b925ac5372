package dev.holdgate.cli;

import dev.holdgate.Outcome.Denied;
import dev.holdgate.cli.policy.ActDescription;
import dev.holdgate.cli.policy.Explanation;
import dev.holdgate.cli.policy.SampleText;
import dev.holdgate.cli.terminal.JsonLine;
import dev.holdgate.cli.terminal.Printer;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.pattern.Place;
import dev.holdgate.ped.internal.policy.Policy;
import dev.holdgate.ped.internal.policy.dryrun.DryRun;
import dev.holdgate.ped.internal.policy.rule.ActWords;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "explain",
        description = "Say how each rule stands to one act, and to a text. Exits with 3 unless it is allowed.")
final class PolicyExplainCommand extends Action {
    @Parameters(index = "0", paramLabel = "P", description = "The policy file.")
    private Path file;

    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "FIELD=VALUE",
            description = "The act, by the fields of act.*: class=ACCELERATOR_EGRESS to=partner dtype=F32 shape=8,384")
    private List<String> fields;

    @Option(names = "--json", description = "Print a JSON object for each rule, then one for the decision.")
    private boolean json;

    @Mixin
    private LabelOptions labels = new LabelOptions();

    @Mixin
    private SampleOptions sampleOptions = new SampleOptions();

    @Override
    ExitStatus run() {
        Policy policy = Policy.load(file);
        Descriptor act;
        try {
            Descriptor described = ActDescription.parse(fields).under(policy);
            act = new Descriptor(
                    described.id(), labels.addTo(described.intent()), described.endpoint(), described.subject());
        } catch (IllegalArgumentException e) {
            throw new Failure(ExitStatus.BAD_INPUT, Failure.reason(e), e);
        }
        String text = sampleOptions.text(terminal);
        Place place = sampleOptions.place(act);
        if (text != null && act.subject().consequence().equals(ConsequenceClass.ACCELERATOR_EGRESS)) {
            throw new Failure(ExitStatus.BAD_INPUT, "a tensor has no text; a stream's class is DATA_EXPORT");
        }
        if (json) {
            Explanation.of(policy, act).forEach(rule -> terminal.out().line(json(rule)));
        } else {
            printRules(policy, act, "", terminal.out());
        }
        DryRun decision = DryRun.of(policy, act);
        if (text != null && decision instanceof DryRun.Allowed allowed) {
            SampleText sample = SampleText.of(allowed.grant().content(), place, text);
            new SampleReport(sample, terminal.out(), json).print();
            Denied why = sample.screening().denial();
            decision = why == null ? decision : new DryRun.Denied(why);
        }
        terminal.out().line(json ? json(decision).toString() : words(decision));
        return decision.effect().equals("allow") ? ExitStatus.OK : ExitStatus.REFUSED;
    }

    static void printRules(Policy policy, Descriptor act, String indent, Printer out) {
        out.line(indent + "act: " + ActWords.words(act));
        for (Explanation rule : Explanation.of(policy, act)) {
            String standing = switch (rule.applicability()) {
                case APPLIES -> "applies";
                case DOES_NOT_APPLY -> "does not apply";
                case UNDECIDED -> "cannot be decided, which denies";
            };
            out.line("%s%s '%s' (line %d) %s"
                    .formatted(
                            indent,
                            word(rule.written().rule().effect()),
                            rule.written().rule().name(),
                            rule.written().line(),
                            standing));
            rule.steps().forEach(step -> out.line("%s  %-5s  %s".formatted(indent, word(step.result()), step.text())));
        }
    }

    static String words(DryRun decision) {
        return decision instanceof DryRun.Denied denied ? "deny: " + denied.why() : decision.summary();
    }

    private static JsonLine json(Explanation rule) {
        JsonLine line = new JsonLine()
                .put("rule", rule.written().rule().name())
                .put("line", rule.written().line())
                .put("standing", word(rule.applicability()));
        rule.steps().stream()
                .filter(step -> step.result() != Explanation.Result.YES)
                .findFirst()
                .ifPresent(step -> line.put("failed", step.text()));
        return line;
    }

    private static JsonLine json(DryRun decision) {
        JsonLine line = new JsonLine().put("effect", decision.effect());
        if (decision instanceof DryRun.Denied denied) {
            line.put("code", denied.why().code().id()).put("rule", denied.why().rule());
        }
        return line.put("decision", words(decision));
    }

    private static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
