package dev.holdgate.cli.serve;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * A value that is read from files, and again within a second of their changing. While they cannot be read, as when a certificate
 * has been renewed and its key not yet, the last value stands. Any thread may call.
 */
final class ChangingFiles<T> {
    private static final long CHECK_EVERY_NANOS = TimeUnit.SECONDS.toNanos(1);

    interface Loader<T> {
        T load() throws IOException;
    }

    private final List<Path> files;
    private final Loader<T> loader;
    private List<String> versions;
    private long checkedNanos = System.nanoTime();
    private T value;

    ChangingFiles(List<Path> files, Loader<T> loader) throws IOException {
        this.files = files;
        this.loader = loader;
        versions = versionsOf(files);
        value = loader.load();
    }

    synchronized T get() {
        if (System.nanoTime() - checkedNanos >= CHECK_EVERY_NANOS) {
            checkedNanos = System.nanoTime();
            List<String> now = versionsOf(files);
            if (!now.equals(versions)) {
                versions = now;
                try {
                    value = loader.load();
                } catch (IOException e) {
                    System.getLogger("dev.holdgate")
                            .log(System.Logger.Level.WARNING, "a changed file is not taken up: " + e.getMessage());
                }
            }
        }
        return value;
    }

    private static List<String> versionsOf(List<Path> files) {
        return files.stream().map(ChangingFiles::versionOf).toList();
    }

    private static String versionOf(Path file) {
        try {
            BasicFileAttributes found = Files.readAttributes(file, BasicFileAttributes.class);
            return found.fileKey() + " " + found.lastModifiedTime() + " " + found.size() + " " + Files.isReadable(file);
        } catch (IOException _) {
            return "";
        }
    }
}
