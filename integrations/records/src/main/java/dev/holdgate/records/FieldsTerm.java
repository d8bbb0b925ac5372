package dev.holdgate.records;

import dev.holdgate.Code;
import dev.holdgate.Refusal;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.data.Internal;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.json.Json;
import dev.holdgate.spi.term.Requirement;
import dev.holdgate.spi.term.Setting;
import dev.holdgate.spi.term.Term;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** The policy term {@code fields}: the form in which each field of a record leaves. It is for the PED to load. */
@Internal
public final class FieldsTerm implements Term {
    private static final int MAX_FIELDS = 1000;
    private static final int MAX_LAST = 64;
    private static final int MAX_GROUP = 10_000;
    private static final List<String> KINDS = List.of("grid", "last", "buckets", "aggregate");

    @Override
    public String key() {
        return Fields.KEY;
    }

    @Override
    public Set<ConsequenceClass> classes() {
        return Set.of(ConsequenceClass.DATA_EXPORT);
    }

    @Override
    public String schema() {
        return """
            {
              "description": "The form in which each field of a record leaves. Those that are not listed do not.",
              "type": "object",
              "minProperties": 1,
              "maxProperties": 1000,
              "additionalProperties": {
                "if": {"type": "object"},
                "then": {
                  "oneOf": [{"required": ["grid"]}, {"required": ["last"]}, {"required": ["buckets"]}, {"required": ["aggregate"]}],
                  "dependencies": {"aggregate": ["min_group"], "min_group": ["aggregate"]},
                  "additionalProperties": false,
                  "properties": {
                    "grid": {"description": "Rounds to the nearest multiple of this.", "type": ["number", "string"], "exclusiveMinimum": 0},
                    "last": {
                      "description": "How many of its last characters leave.",
                      "allOf": [{"$ref": "#/definitions/whole"}, {"minimum": 1, "maximum": 64}]
                    },
                    "buckets": {
                      "description": "The edges of the ranges, ascending.",
                      "type": ["number", "string", "array"],
                      "minItems": 1,
                      "items": {"type": ["number", "string"]}
                    },
                    "aggregate": {"description": "The one figure that leaves for a group.", "enum": ["sum", "mean", "count"]},
                    "min_group": {
                      "description": "Smaller groups are left out.",
                      "allOf": [{"$ref": "#/definitions/whole"}, {"minimum": 2, "maximum": 10000}]
                    }
                  }
                },
                "else": {"type": "string", "enum": ["keep", "drop", "month"]}
              }
            }""";
    }

    @Override
    public Requirement parse(Setting value, Setting rule) {
        if (rule.has("content")) {
            rule.refuse(Fields.KEY, "is for records and 'content' for text streams, so they need a rule each");
        }
        Set<String> paths = value.keys();
        if (paths.size() > MAX_FIELDS) {
            value.report("a rule lists at most " + MAX_FIELDS + " fields");
        }
        Map<String, Coarsening> listed = new HashMap<>();
        int minGroup = 0;
        for (String path : paths) {
            if (("." + path + ".").contains("..")) {
                value.refuse(path, "is no field: write a key, or keys joined with dots");
            }
            for (int dot = path.indexOf('.'); dot > 0; dot = path.indexOf('.', dot + 1)) {
                if (paths.contains(path.substring(0, dot))) {
                    value.refuse(path, "is inside '" + path.substring(0, dot) + "', which is listed too");
                }
            }
            Setting form = value.find(path).orElseThrow();
            listed.put(path, form.isMapping() ? mapped(form) : named(form));
            minGroup = Math.max(minGroup, form.isMapping() ? minGroup(form) : 0);
        }
        Set<String> subjects = rule.find(DisclosuresTerm.KEY)
                .map(each -> Set.of(DisclosuresTerm.subject(each)))
                .orElse(Set.of());
        return new InForm(new Fields(listed, minGroup, subjects));
    }

    /** The form that meets all the rules. The PED checks that an export was made with it. */
    @Override
    public Json value(List<Requirement> applying) throws Refusal {
        return applying.stream()
                .map(each -> ((InForm) each).fields)
                .reduce(Fields::and)
                .orElseThrow()
                .json();
    }

    private static Coarsening named(Setting form) {
        return switch (form.oneOf("keep", "drop", "month")) {
            case "keep" -> new Coarsening.Keep();
            case "month" -> new Coarsening.Month();
            default -> new Coarsening.Drop();
        };
    }

    private static Coarsening mapped(Setting form) {
        form.allowKeys("grid", "last", "buckets", "aggregate", "min_group");
        if (KINDS.stream().filter(form::has).count() != 1) {
            form.report("a field has exactly one of " + String.join(", ", KINDS));
        }
        return form.find("grid")
                .map(FieldsTerm::grid)
                .or(() -> form.find("last").map(count -> new Coarsening.Last((int) count.whole(1, MAX_LAST))))
                .or(() -> form.find("buckets").map(FieldsTerm::buckets))
                .or(() -> form.find("aggregate").map(FieldsTerm::aggregate))
                .orElseGet(Coarsening.Drop::new);
    }

    private static int minGroup(Setting form) {
        if (form.has("aggregate")) {
            return (int) form.get("min_group", "an aggregate of one record is that record")
                    .whole(2, MAX_GROUP);
        }
        form.refuse("min_group", "applies only to an 'aggregate'");
        return 0;
    }

    private static Coarsening aggregate(Setting figure) {
        return new Coarsening.Aggregate(
                Coarsening.Figure.valueOf(figure.oneOf("sum", "mean", "count").toUpperCase(Locale.ROOT)));
    }

    private static Coarsening buckets(Setting list) {
        List<BigDecimal> edges = list.items().stream().map(FieldsTerm::number).toList();
        if (!edges.equals(edges.stream().sorted().distinct().toList())) {
            list.report("the edges of 'buckets' must ascend");
        }
        return new Coarsening.Buckets(edges);
    }

    private static Coarsening grid(Setting step) {
        BigDecimal number = number(step);
        if (number.signum() <= 0) {
            step.report("the step of a 'grid' is more than zero");
        }
        return new Coarsening.Grid(number);
    }

    private static BigDecimal number(Setting number) {
        String text = number.text();
        if (!text.matches("-?(0|[1-9][0-9]{0,14})(\\.[0-9]{1,12})?")) {
            number.report("'" + text + "' is not a plain number; write one such as 10 or 0.01");
            return BigDecimal.ONE;
        }
        return new BigDecimal(text).stripTrailingZeros();
    }

    private record InForm(Fields fields) implements Requirement {
        @Override
        public Result check(Descriptor act) {
            return act.subject().attributes().containsKey(Fields.KEY)
                    ? new Met()
                    : new Unmet(
                            Code.PRECISION_MISMATCH,
                            "the rule has 'fields', so it allows only records that have been put in that form",
                            "Send them with RecordExport.");
        }
    }
}
