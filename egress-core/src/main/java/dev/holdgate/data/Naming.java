package dev.holdgate.data;

import java.util.Locale;

/** A circumstance that is one name. The order is that of their keys in a descriptor. */
public enum Naming {
    AGENT,
    RUNTIME,
    DATA_CLASS;

    /** Returns its name in {@code act.*}. */
    public String key() {
        return name().toLowerCase(Locale.ROOT);
    }
}
