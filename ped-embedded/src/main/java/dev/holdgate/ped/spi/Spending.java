package dev.holdgate.ped.spi;

import org.jspecify.annotations.Nullable;

/**
 * What counts against one budget now: what was spent inside its window, and what is set aside.
 *
 * @param budget the name that it is kept under
 * @param holder whose budget it is, or null if all of a rule's acts share it
 * @param amount in the budget's own unit, such as bytes or tokens
 */
public record Spending(String budget, @Nullable String holder, long amount, long acts) {}
