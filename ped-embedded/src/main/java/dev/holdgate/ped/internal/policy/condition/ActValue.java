package dev.holdgate.ped.internal.policy.condition;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableCollection;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.cel.common.exceptions.CelAttributeNotFoundException;
import dev.cel.common.types.CelType;
import dev.cel.common.types.CelTypeProvider;
import dev.cel.common.types.ListType;
import dev.cel.common.types.MapType;
import dev.cel.common.types.SimpleType;
import dev.cel.common.types.StructType;
import dev.cel.common.values.StructValue;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.ped.internal.policy.rule.Field;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The variable {@code act}: a typed view of a descriptor, which fetches only the fields that are asked for. */
@SuppressWarnings("Immutable") // A descriptor is immutable, but does not carry the annotation that CEL looks for.
final class ActValue extends StructValue<String, ActValue> {
    static final String NAME = "act";
    static final ImmutableMap<String, Field> FIELDS = Maps.uniqueIndex(List.of(Field.values()), Field::key);
    static final StructType TYPE = StructType.create(
            "holdgate.Act",
            FIELDS.keySet(),
            key -> Optional.ofNullable(FIELDS.get(key)).map(ActValue::typeOf));

    private final Descriptor act;
    private final List<Field> mentioned;

    /** It gives no other field, since a verdict is remembered by the values of these. */
    ActValue(Descriptor act, List<Field> mentioned) {
        this.act = act;
        this.mentioned = mentioned;
    }

    private @Nullable Object valueOf(String key) {
        Field field = requireNonNull(FIELDS.get(key));
        if (!mentioned.contains(field)) {
            throw new UndecidedException("it reads act." + key + " without naming it");
        }
        return field.of(act);
    }

    private static CelType typeOf(Field field) {
        return switch (field.type()) {
            case TEXT -> SimpleType.STRING;
            case TEXTS -> ListType.create(SimpleType.STRING);
            case TEXT_MAP -> MapType.create(SimpleType.STRING, SimpleType.STRING);
            case WHOLE -> SimpleType.INT;
            case WHOLES -> ListType.create(SimpleType.INT);
        };
    }

    @Override
    public Object select(String key) {
        Object value = valueOf(key);
        if (value == null) {
            throw CelAttributeNotFoundException.forFieldResolution(key);
        }
        return value;
    }

    @Override
    public Optional<Object> find(String key) {
        return Optional.ofNullable(valueOf(key));
    }

    @Override
    public ActValue value() {
        return this;
    }

    @Override
    public boolean isZeroValue() {
        return false;
    }

    @Override
    public CelType celType() {
        return TYPE;
    }

    static final class Types implements CelTypeProvider {
        @Override
        public ImmutableCollection<CelType> types() {
            return ImmutableList.of(TYPE);
        }

        @Override
        public Optional<CelType> findType(String name) {
            return name.equals(TYPE.name()) ? Optional.of(TYPE) : Optional.empty();
        }
    }
}
