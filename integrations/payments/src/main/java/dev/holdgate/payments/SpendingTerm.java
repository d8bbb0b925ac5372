package dev.holdgate.payments;

import static java.util.stream.Collectors.toSet;

import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.data.Internal;
import dev.holdgate.data.Names;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.spi.term.Limit;
import dev.holdgate.spi.term.Requirement;
import dev.holdgate.spi.term.Setting;
import dev.holdgate.spi.term.Term;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The policy term {@code spending}: the currencies that a rule may pay in, each with a limit, or the arguments of a tool
 * whose totals are limited. It is for the PED to load.
 */
@Internal
public final class SpendingTerm implements Term {
    @Override
    public String key() {
        return "spending";
    }

    @Override
    public Set<ConsequenceClass> classes() {
        return Set.of(ConsequenceClass.PAYMENT, ConsequenceClass.TOOL_INVOKE, ConsequenceClass.MCP_CALL);
    }

    @Override
    public String schema() {
        return """
            {
              "description": "Limits on the total paid in each currency, or on the total of a tool's argument.",
              "if": {"type": "array"},
              "then": {"minItems": 1, "items": {"$ref": "#/definitions/rule/properties/spending/else"}},
              "else": {
                "type": "object",
                "required": ["amount", "window"],
                "oneOf": [{"required": ["currency"]}, {"required": ["arg"]}],
                "if": {"required": ["arg"]},
                "then": {"properties": {"per": {"enum": ["tenant"]}}},
                "additionalProperties": false,
                "properties": {
                  "currency": {"description": "For a payment: its code, such as EUR.", "type": "string", "pattern": "^[A-Z]{3}$"},
                  "arg": {"description": "For a tool: the argument to add up, such as amount or order.total.", "$ref": "#/definitions/text"},
                  "amount": {"description": "The most, in minor units or in those of the argument.", "$ref": "#/definitions/whole"},
                  "per": {"description": "Who has a limit of their own.", "enum": ["tenant", "payer", "payee"]},
                  "window": {"$ref": "#/definitions/time"}
                }
              }
            }""";
    }

    @Override
    public Requirement parse(Setting value, Setting rule) {
        value.items().forEach(item -> item.allowKeys("currency", "arg", "amount", "per", "window"));
        Set<String> classes = rule.find("class").stream()
                .flatMap(listed -> listed.items().stream())
                .map(Setting::text)
                .collect(toSet());
        boolean pays = classes.remove(ConsequenceClass.PAYMENT.name());
        boolean calls = classes.contains(ConsequenceClass.TOOL_INVOKE.name())
                || classes.contains(ConsequenceClass.MCP_CALL.name());
        if (pays && calls) {
            value.report("a payment's spending has a currency and a tool's an arg; give each a rule of its own");
        }
        return calls ? ToolSpending.parse(value) : ofPayments(value);
    }

    private static Requirement ofPayments(Setting value) {
        Map<String, Cap> caps = new TreeMap<>();
        for (Setting item : value.items()) {
            item.refuse("arg", "is for a tool; a payment's limit has a currency");
            Setting code = item.get("currency", "give its code, such as EUR");
            String currency = code.text();
            if (!currency.matches("[A-Z]{3}")) {
                code.report("a currency is three capitals, such as EUR, not '" + currency + "'");
            } else if (caps.put(currency, cap(currency, item)) != null) {
                item.report("the currency has a limit already; put a second one in a rule of its own");
            }
        }
        return new Spending(caps);
    }

    private static Cap cap(String currency, Setting item) {
        String per = item.find("per")
                .map(who -> who.oneOf("tenant", "payer", "payee"))
                .orElse("");
        return new Cap(
                per,
                new Limit(
                        "spending-" + currency + (per.isEmpty() ? "" : "-" + per),
                        per.isEmpty() ? Limit.Per.RULE : per.equals("tenant") ? Limit.Per.TENANT : Limit.Per.VALUE,
                        item.get("amount", "give the most in minor units, such as cents")
                                .whole(0, Long.MAX_VALUE),
                        Limit.UNLIMITED,
                        item.get("window", "it counts over a time, such as 1d").window()));
    }

    private record Cap(String per, Limit limit) {}

    private record Spending(Map<String, Cap> byCurrency) implements Requirement {
        @Override
        public Result check(Descriptor act) {
            Payment payment = Payment.of(act.subject());
            Cap cap = payment == null ? null : byCurrency.get(payment.currency());
            if (payment == null || cap == null) {
                return new Unmet(
                        "the rule's 'spending' allows only payments in '" + String.join("' or '", byCurrency.keySet())
                                + "', with an amount, a payer and a payee",
                        "Pay in one of those, or give the rule a limit for this currency.");
            }
            Limit.Charge charge = cap.limit.charge().of(payment.amount());
            return new Met(
                    switch (cap.per) {
                        case "payer" -> charge.to(Names.folded(payment.payer()));
                        case "payee" -> charge.to(Names.folded(payment.payee()));
                        default -> charge;
                    });
        }

        @Override
        public List<Limit> limits() {
            return byCurrency.values().stream().map(Cap::limit).toList();
        }
    }
}
