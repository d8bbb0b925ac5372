package dev.holdgate.ped.internal.policy.rule;

import static java.util.Comparator.comparing;

import dev.holdgate.format.act.Descriptor;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Finds rules by their selectors of text, with one look-up for each field in use. A rule that cannot apply costs one
 * bit in each intersection. Rules are known by their place in the list.
 */
final class RuleIndex {
    private final int size;
    private final List<Column> columns = new ArrayList<>();

    /**
     * Which rules pass one field, or one label.
     *
     * @param reader any of the selectors on it
     * @param indifferent the rules with no selector on it
     * @param byValue the rules that name the value, and the indifferent ones
     */
    private record Column(Selector reader, BitSet indifferent, Map<String, BitSet> byValue) {
        BitSet passing(String value) {
            return byValue.getOrDefault(value, indifferent);
        }
    }

    RuleIndex(List<Rule> rules) {
        this.size = rules.size();
        Map<Selector, Map<String, List<Integer>>> naming = new TreeMap<>(comparing(Selector::field)
                .thenComparing(each -> each instanceof Selector.Label label ? label.key() : ""));
        for (int place = 0; place < size; place++) {
            for (Selector selector : rules.get(place).selectors()) {
                if (selector instanceof Selector.OfText text) {
                    Map<String, List<Integer>> places = naming.computeIfAbsent(text, _ -> new HashMap<>());
                    for (String value : text.values()) {
                        places.computeIfAbsent(value, _ -> new ArrayList<>()).add(place);
                    }
                }
            }
        }
        naming.forEach((reader, places) -> columns.add(column(reader, places)));
    }

    private Column column(Selector reader, Map<String, List<Integer>> naming) {
        BitSet indifferent = all();
        naming.values().forEach(places -> places.forEach(indifferent::clear));
        // Values that the same rules name share one set, so a long list of tenants stays small.
        Map<List<Integer>, BitSet> shared = new HashMap<>();
        Map<String, BitSet> byValue = new HashMap<>();
        naming.forEach((value, places) -> byValue.put(value, shared.computeIfAbsent(places, _ -> {
            BitSet passing = new BitSet(size);
            passing.or(indifferent);
            places.forEach(passing::set);
            return passing;
        })));
        return new Column(reader, indifferent, byValue);
    }

    /** Returns the rules that no selector of text rules out. A value that the act lacks rules out none. */
    BitSet candidates(Descriptor act) {
        BitSet candidates = all();
        for (int i = 0; i < columns.size(); i++) {
            Column column = columns.get(i);
            if (column.reader.valueIn(act) instanceof String value) {
                BitSet passing = column.passing(value);
                if (column.reader.field().isProgramOf(act)) {
                    passing = (BitSet) passing.clone();
                    passing.or(column.passing(Selector.fileName(value)));
                }
                candidates.and(passing);
            }
        }
        return candidates;
    }

    /** Returns the first of some rules that get furthest through the fields, in their order. There must be one. */
    int furthest(Descriptor act, BitSet among) {
        BitSet running = all();
        running.and(among);
        for (Column column : columns) {
            BitSet passing =
                    column.reader.valueIn(act) instanceof String value ? column.passing(value) : column.indifferent;
            if (!running.intersects(passing)) {
                break;
            }
            running.and(passing);
        }
        return running.nextSetBit(0);
    }

    private BitSet all() {
        BitSet all = new BitSet(size);
        all.set(0, size);
        return all;
    }
}
