/**
 * Single-use authority for one act, as a COSE_Mac0 message.
 *
 * <p>It binds the act's digest, its evidence, a nonce, an expiry, both epochs, the class, purpose and size, the
 * destination and jurisdiction, the precision limit, the holder, the sink, and this run of the sink. Each run draws a
 * fresh key and never stores it, so no authority survives a restart or a rollback.
 */
@NullMarked
package dev.holdgate.format.authority;

import org.jspecify.annotations.NullMarked;
