// src/main/java/example/NumbersTerm.java
package example;

import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.spi.term.Limit;
import dev.holdgate.spi.term.Requirement;
import dev.holdgate.spi.term.Setting;
import dev.holdgate.spi.term.Term;
import java.util.List;
import java.util.Set;

public final class NumbersTerm implements Term {
    public String key() { return "numbers"; }
    public Set<ConsequenceClass> classes() { return Set.of(Sms.CLASS); }

    public String schema() {
        return """
            {"type": "object", "required": ["prefix", "messages", "window"]}""";
    }

    public Requirement parse(Setting value, Setting rule) {
        value.allowKeys("prefix", "messages", "window");
        return new Numbers(
                value.get("prefix", "give a country's code, such as +44").text(),
                new Limit("numbers", Limit.Per.VALUE, Limit.UNLIMITED,
                        value.get("messages", "say how many one number may get").whole(0, 1000),
                        value.get("window", "it counts over a time, such as 1d").window()));
    }

    private record Numbers(String prefix, Limit limit) implements Requirement {
        public List<Limit> limits() { return List.of(limit); }

        public Result check(Descriptor act) {
            // Accept one spelling of a number, or each spelling would have a budget of its own.
            return act.subject().arguments().members().get("number") instanceof String number
                            && number.matches("\\+[0-9]{7,15}") && number.startsWith(prefix)
                    ? new Met(limit.charge().to(number))
                    : new Unmet("the rule allows only numbers in " + prefix, "Write a plus sign and then digits alone.");
        }
    }
}
