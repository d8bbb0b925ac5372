package dev.holdgate.cli.policy;

import dev.holdgate.ped.internal.policy.rule.Field;
import dev.holdgate.ped.internal.policy.yaml.InvalidException;
import dev.holdgate.ped.internal.policy.yaml.Item;
import dev.holdgate.ped.internal.policy.yaml.Mapping;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads an {@link ActDescription} from a YAML mapping. */
final class ActReader {
    private static final List<String> KEYS = Stream.concat(ActDescription.KEYS.stream(), Stream.of(ActDescription.ARGS))
            .toList();

    private ActReader() {}

    /** Returns the base with these fields laid over it. It reads them all before it gives up. */
    static ActDescription read(Item item, ActDescription base) throws InvalidException {
        Mapping fields = item.mapping(KEYS);
        ActDescription act = base;
        boolean valid = KEYS.containsAll(fields.keys());
        for (Field field : Field.values()) {
            ActDescription before = act;
            Optional<ActDescription> after = fields.optional(field.key(), value -> with(before, field, value));
            valid &= after.isPresent() || !fields.mentions(field.key());
            act = after.orElse(before);
        }
        if (!valid) {
            throw item.abandon();
        }
        ActDescription described = act;
        return fields.mentions(ActDescription.ARGS)
                ? fields.optional(ActDescription.ARGS, value -> taking(described, value))
                        .orElseThrow(item::abandon)
                : act;
    }

    private static ActDescription taking(ActDescription act, Item item) throws InvalidException {
        try {
            return act.taking(item.isMapping() ? item.json() : item.text());
        } catch (IllegalArgumentException e) {
            throw item.invalid(String.valueOf(e.getMessage()));
        }
    }

    private static ActDescription withLabels(ActDescription base, Item item) throws InvalidException {
        Mapping labels = item.mapping();
        ActDescription act = base;
        for (String key : labels.keys()) {
            act = act.withLabel(key, labels.optional(key, Item::name).orElseThrow(item::abandon));
        }
        return act;
    }

    private static ActDescription with(ActDescription act, Field field, Item item) throws InvalidException {
        try {
            return switch (field.type()) {
                case TEXT -> act.with(field, item.name());
                case TEXTS -> act.with(field, item.isEmptyList() ? List.of() : item.list(Item::listedName));
                case TEXT_MAP -> withLabels(act, item);
                case WHOLE -> act.with(field, item.text());
                case WHOLES -> act.with(field, item.isEmptyList() ? "" : String.join(",", item.list(Item::text)));
            };
        } catch (IllegalArgumentException e) {
            throw item.invalid(String.valueOf(e.getMessage()));
        }
    }
}
