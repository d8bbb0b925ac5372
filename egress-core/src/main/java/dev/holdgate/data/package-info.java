/** The plain data behind the API's values. Applications do not need it. */
@Internal
@NullMarked
package dev.holdgate.data;

import org.jspecify.annotations.NullMarked;
