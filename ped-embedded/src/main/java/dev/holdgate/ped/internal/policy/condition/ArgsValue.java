package dev.holdgate.ped.internal.policy.condition;

import com.google.common.collect.ForwardingMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.cel.common.types.MapType;
import dev.cel.common.types.SimpleType;
import dev.cel.common.values.NullValue;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.json.Json;
import dev.holdgate.format.json.Keys;
import dev.holdgate.spi.Call;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The variable {@code args}: a view of a call's arguments, or of the parameters of a request to a model. Any other act has none. */
final class ArgsValue {
    static final String NAME = "args";
    static final MapType TYPE = MapType.create(SimpleType.STRING, SimpleType.DYN);

    private ArgsValue() {}

    static Object of(Descriptor act) {
        return view(
                act.subject().args().value(),
                Call.hasParsedArguments(act.subject().consequence()));
    }

    /** Every value is counted each time that it is read, which bounds all of the functions that are linear. */
    private static Object view(Object node, boolean parsed) {
        Cost.add(Cost.OVERHEAD + (node instanceof String text ? text.length() : 0));
        return switch (node) {
            case Map<?, ?> members -> {
                Map<Object, Object> viewed =
                        Collections.unmodifiableMap(Maps.transformValues(members, member -> view(member, parsed)));
                yield parsed ? new ParsedObject(viewed) : viewed;
            }
            case List<?> items -> Lists.transform(items, item -> view(item, parsed));
            default -> node.equals(Json.NULL) ? NullValue.NULL_VALUE : node;
        };
    }

    /** A key is neither there nor absent if the receiver could find it under another spelling. */
    private static final class ParsedObject extends ForwardingMap<Object, Object> {
        private final Map<Object, Object> members;

        ParsedObject(Map<Object, Object> members) {
            this.members = members;
        }

        @Override
        protected Map<Object, Object> delegate() {
            return members;
        }

        @Override
        public boolean containsKey(@Nullable Object key) {
            if (!(key instanceof String wanted)) {
                return false;
            } else if (members.containsKey(wanted)) {
                return true;
            }
            String folded = Keys.folded(Cost.ofNormalising(wanted));
            if (members.keySet().stream()
                    .anyMatch(given ->
                            Keys.folded(Cost.ofNormalising((String) given)).equals(folded))) {
                throw new UndecidedException("a key that it reads is there only in another case or Unicode form");
            }
            return false;
        }

        @Override
        public @Nullable Object get(@Nullable Object key) {
            return containsKey(key) ? members.get(key) : null;
        }
    }
}
