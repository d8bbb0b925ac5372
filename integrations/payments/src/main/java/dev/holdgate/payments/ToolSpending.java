package dev.holdgate.payments;

import static java.util.Objects.requireNonNullElse;

import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.json.Json;
import dev.holdgate.spi.term.Limit;
import dev.holdgate.spi.term.Requirement;
import dev.holdgate.spi.term.Setting;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What {@code spending} asks of a tool's calls: that some of their arguments add up to no more than a limit each. */
record ToolSpending(Map<String, Limit> byArgument) implements Requirement {
    static ToolSpending parse(Setting value) {
        Map<String, Limit> limits = new TreeMap<>();
        for (Setting item : value.items()) {
            item.refuse("currency", "is for a payment; a tool's limit has an arg");
            Setting arg = item.get("arg", "name the argument to add up, such as amount");
            String path = arg.exactName();
            if (List.of(keys(path)).contains("")) {
                arg.report("an arg is a key, or keys with dots between them, such as order.total");
            } else if (limits.put(path, limit(path, item)) != null) {
                item.report("the argument has a limit already; put a second one in a rule of its own");
            }
        }
        return new ToolSpending(limits);
    }

    private static Limit limit(String path, Setting item) {
        boolean perTenant = item.find("per").map(who -> who.oneOf("tenant")).isPresent();
        return new Limit(
                "spending-" + (perTenant ? "tenant-" : "") + "args." + path,
                perTenant ? Limit.Per.TENANT : Limit.Per.RULE,
                item.get("amount", "give the most that the argument may add up to")
                        .whole(0, Long.MAX_VALUE),
                Limit.UNLIMITED,
                item.get("window", "it counts over a time, such as 1d").window());
    }

    private static String[] keys(String path) {
        return path.split("\\.", -1);
    }

    @Override
    public Result check(Descriptor act) {
        Object arguments =
                requireNonNullElse(act.subject().arguments(), Json.EMPTY).value();
        List<Limit.Charge> charges = new ArrayList<>();
        for (Map.Entry<String, Limit> limited : byArgument.entrySet()) {
            long amount = roundedUp(Json.at(arguments, keys(limited.getKey())));
            // Zero is denied too, since to many a tool it means the whole sum.
            if (amount <= 0) {
                return new Unmet(
                        "the rule's 'spending' adds up the argument '" + limited.getKey()
                                + "', which is missing, or is not a number above zero that fits 64 bits",
                        "Give it as a positive JSON number.");
            }
            charges.add(limited.getValue().charge().of(amount));
        }
        return new Met(charges, List.of());
    }

    /** Returns zero for what cannot be counted. */
    private static long roundedUp(@Nullable Object argument) {
        return switch (argument) {
            case Long whole -> whole;
            case Double fraction when fraction < 0x1p63 -> (long) Math.ceil(fraction);
            case null, default -> 0;
        };
    }

    @Override
    public List<Limit> limits() {
        return List.copyOf(byArgument.values());
    }
}
