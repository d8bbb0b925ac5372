package dev.holdgate.jdbc;

import java.util.Locale;

/** A kind of change. Each is a separate act to the policy. */
enum Verb {
    WRITE,
    DELETE,
    SCHEMA,
    NOTIFY;

    String id() {
        return name().toLowerCase(Locale.ROOT);
    }
}
