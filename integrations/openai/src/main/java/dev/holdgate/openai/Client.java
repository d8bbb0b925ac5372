package dev.holdgate.openai;

import dev.holdgate.Intent;

/**
 * Someone whose credential has been checked.
 *
 * @param name names the credential in the log and in receipts, such as {@code key 3f9a}. It must be no secret.
 * @param intent has the destination, the tenant and the labels
 */
public record Client(String name, Intent intent) {}
