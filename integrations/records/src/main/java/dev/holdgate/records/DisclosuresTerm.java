package dev.holdgate.records;

import static java.util.Objects.requireNonNullElse;

import dev.holdgate.data.Internal;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.json.Json;
import dev.holdgate.spi.term.Limit;
import dev.holdgate.spi.term.Requirement;
import dev.holdgate.spi.term.Setting;
import dev.holdgate.spi.term.Term;
import java.util.List;
import java.util.Set;

/** The policy term {@code disclosures}: a limit on the exports about each subject. It is for the PED to load. */
@Internal
public final class DisclosuresTerm implements Term {
    static final String KEY = "disclosures";

    @Override
    public String key() {
        return KEY;
    }

    @Override
    public Set<String> needs() {
        return Set.of(Fields.KEY);
    }

    @Override
    public String schema() {
        return """
            {
              "description": "A limit on the exports that are about one subject.",
              "type": "object",
              "required": ["subject", "acts", "window"],
              "additionalProperties": false,
              "properties": {
                "subject": {"description": "The field that says whom a record is about.", "$ref": "#/definitions/text"},
                "acts": {"description": "How many exports.", "$ref": "#/definitions/whole"},
                "window": {"$ref": "#/definitions/time"}
              }
            }""";
    }

    @Override
    public Requirement parse(Setting value, Setting rule) {
        return new PerSubject(
                subject(value),
                new Limit(
                        KEY,
                        Limit.Per.VALUE,
                        Limit.UNLIMITED,
                        value.get("acts", "say how many exports may be about one subject")
                                .whole(0, Long.MAX_VALUE),
                        value.get("window", "it counts over a time, such as 1d").window()));
    }

    static String subject(Setting disclosures) {
        return disclosures
                .allowKeys("subject", "acts", "window")
                .get("subject", "name the field that says whom a record is about")
                .exactName();
    }

    private record PerSubject(String field, Limit limit) implements Requirement {
        @Override
        public Result check(Descriptor act) {
            Json arguments = requireNonNullElse(act.subject().arguments(), Json.EMPTY);
            if (!(Json.at(arguments.value(), Fields.SUBJECTS, field) instanceof List<?> subjects)) {
                return new Unmet(
                        "the rule counts 'disclosures' by '" + field + "', which the act does not give",
                        "Send records that have that field, with RecordExport.");
            }
            return new Met(
                    subjects.stream()
                            .map(who -> limit.charge().to(who.toString()))
                            .toList(),
                    List.of());
        }

        @Override
        public List<Limit> limits() {
            return List.of(limit);
        }
    }
}
