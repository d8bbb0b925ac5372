package dev.holdgate.ped.internal.rename;

import dev.holdgate.data.Canonical;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.DescriptorCodec;
import dev.holdgate.format.cbor.MalformedCborException;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.internal.checkpoint.Verifier;
import dev.holdgate.ped.internal.log.DamageException;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.log.Head;
import dev.holdgate.ped.internal.log.LogFiles;
import dev.holdgate.ped.internal.log.Scan;
import dev.holdgate.ped.internal.policy.rule.Field;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;

/** The rules of a state that has no record of them, as far as its log shows them: by their names and their acts. */
public final class LoggedRules {
    private static final List<Field> FIELDS = List.of(
            Field.CLASS, Field.TO, Field.PURPOSE, Field.TENANT, Field.AGENT, Field.MODEL, Field.SERVER, Field.TOOL);

    /** A rule that has had more values of a field than this is taken to match any. */
    private static final int MAX_VALUES = 256;

    private final Map<String, Map<String, Set<String>>> selectors = new TreeMap<>();
    private final Map<String, Duration> marking = new HashMap<>();
    private final Set<Digest> policies = new LinkedHashSet<>();

    /**
     * Reads the whole log, or as much of it as is sound.
     *
     * @param marked the acts with marks in force, and for how much longer
     */
    public LoggedRules(LogFiles files, Collection<Verifier> keys, Map<ActId, Duration> marked) {
        try {
            var _ = Scan.unbroken(files, keys, Head.read(files, keys), (_, entry) -> {
                if (entry instanceof Entry.Validated validation) {
                    add(validation, marked);
                } else if (entry instanceof Entry.StillOpen restated) {
                    add(restated.validation(), marked);
                } else if (entry instanceof Entry.PolicyAdopted adopted) {
                    policies.add(adopted.policy());
                }
            });
        } catch (DamageException _) {
            // Damage in an earlier segment is for an audit to report.
        } catch (IOException e) {
            throw new UncheckedIOException("the log cannot be read: " + e, e);
        }
    }

    private void add(Entry.Validated validation, Map<ActId, Duration> marked) throws MalformedCborException {
        Descriptor act = DescriptorCodec.decode(validation.descriptor());
        Duration left = marked.get(act.id());
        for (String rule : validation.rules()) {
            if (!rule.contains(":")) {
                add(rule, act);
                if (left != null) {
                    marking.merge(rule, left, BinaryOperator.maxBy(Comparator.<Duration>naturalOrder()));
                }
            }
        }
    }

    private void add(String rule, Descriptor act) {
        Map<String, Set<String>> seen = selectors.computeIfAbsent(rule, _ -> {
            Map<String, Set<String>> none = new HashMap<>();
            FIELDS.forEach(field -> none.put(field.key(), new HashSet<>()));
            return none;
        });
        for (Field field : FIELDS) {
            if (field.of(act) instanceof String value) {
                seen.computeIfPresent(
                        field.key(),
                        (_, all) -> all.add(Canonical.name(value)) && all.size() > MAX_VALUES ? null : all);
            }
        }
    }

    /** Returns the digests of the policies that they belonged to, oldest first. */
    public Set<Digest> policies() {
        return policies;
    }

    /** Returns the rules that applied to an act with a mark in force, and for how much longer it is. */
    public Map<String, Duration> marking() {
        return marking;
    }

    /** Returns them, along with these others, of whose acts the log may have none. */
    public List<KnownRule> including(Set<String> others) {
        others.forEach(name -> selectors.putIfAbsent(name, Map.of()));
        return selectors.entrySet().stream()
                .map(rule -> new KnownRule(rule.getKey(), rule.getKey(), "", "", rule.getValue(), true))
                .toList();
    }
}
