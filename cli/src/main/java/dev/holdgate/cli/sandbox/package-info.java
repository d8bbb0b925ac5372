/** Runs a model server under bubblewrap, so that its only way out is to answer on one socket. */
@NullMarked
package dev.holdgate.cli.sandbox;

import org.jspecify.annotations.NullMarked;
