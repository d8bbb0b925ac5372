package dev.holdgate.spi.state;

import dev.holdgate.data.Names;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Who made a revocation or lifted one, and why. Both are the caller's own words, and nothing checks them.
 *
 * @param reason empty if none was given
 */
public record Attribution(String by, String reason) {
    public Attribution {
        if (Names.checked("name of who makes the change", by).isBlank()) {
            throw new IllegalArgumentException("the name of who makes the change is empty");
        }
        Names.checked("reason", reason);
    }

    /** Names the operating system's user of this process, and gives no reason. */
    public static Attribution ofThisUser() {
        String name = System.getProperty("user.name", "");
        return new Attribution(name.isBlank() || name.equals("?") ? userId() : name, "");
    }

    /** A container's user often has a number and no name. */
    private static String userId() {
        try {
            return "uid " + Files.getAttribute(Path.of("/proc/self"), "unix:uid");
        } catch (IOException | UnsupportedOperationException _) {
            return "unknown";
        }
    }
}
