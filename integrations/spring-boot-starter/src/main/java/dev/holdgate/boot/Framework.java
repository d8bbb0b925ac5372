package dev.holdgate.boot;

/** Knows one chat framework's beans. */
interface Framework {
    /** Returns whether this is a model, tool, store or client of the framework that is not governed yet. */
    boolean needsGoverning(Object bean);

    /** Returns what takes the place of a bean that {@linkplain #needsGoverning needs governing}. */
    Object govern(String name, Object bean);

    /** Takes note of a bean that the properties leave ungoverned, so that no client governs it either. */
    void leaveOut(Object bean);
}
