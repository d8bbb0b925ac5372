package dev.holdgate.internal.destination;

import dev.holdgate.Code;
import dev.holdgate.Refusal;
import dev.holdgate.format.act.ActId;
import dev.holdgate.internal.engine.Operation;
import dev.holdgate.internal.outcome.Arrival;
import dev.holdgate.internal.sink.Output;
import dev.holdgate.spi.Effect;
import dev.holdgate.spi.ped.Declaration;
import dev.holdgate.spi.state.Durability;
import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SecureDirectoryStream;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives each output a new file, named for its act. The file is written under a hidden name, synced and then renamed, so
 * it arrives whole or not at all.
 *
 * <p>Every call goes through the directory's open handle, so swapping the path for a link redirects nothing.
 */
final class DirectoryOutlet implements Outlet {
    private final Path declared;
    private final Path real;
    private final SecureDirectoryStream<Path> directory;

    /** The calls and outputs that are using it, and one more until its owner releases it. */
    private final AtomicInteger users = new AtomicInteger(1);

    private DirectoryOutlet(Path declared, Path real, SecureDirectoryStream<Path> directory) {
        this.declared = declared;
        this.real = real;
        this.directory = directory;
    }

    /** Opens the directory, and makes it first if it is missing. */
    @SuppressWarnings("StreamResourceLeak") // The outlet owns the stream.
    static DirectoryOutlet open(Path path) throws IOException {
        if (Files.exists(path) && !Files.isDirectory(path)) {
            throw new IOException(path + " is not a directory");
        }
        Path real = Files.createDirectories(path).toRealPath();
        DirectoryStream<Path> stream = Files.newDirectoryStream(real);
        if (stream instanceof SecureDirectoryStream<Path> secure) {
            return new DirectoryOutlet(path, real, secure);
        }
        stream.close();
        throw new IOException("this platform cannot write through an open directory");
    }

    @Override
    public String type() {
        return Declaration.DIRECTORY;
    }

    /** Gives the open directory's device and inode, and where the declared path leads if that is somewhere else. */
    @Override
    public String identify() throws IOException, Refusal {
        acquire();
        try {
            return findIdentity();
        } finally {
            release();
        }
    }

    private String findIdentity() throws IOException {
        Object opened = directory
                .getFileAttributeView(BasicFileAttributeView.class)
                .readAttributes()
                .fileKey();
        String identity = real.toUri() + " " + opened;
        try {
            Object named =
                    Files.readAttributes(declared, BasicFileAttributes.class).fileKey();
            return named.equals(opened) ? identity : identity + " replaced by " + named;
        } catch (NoSuchFileException e) {
            return identity + " removed";
        }
    }

    @Override
    public Operation.Access access() {
        return Operation.Access.CONCURRENT;
    }

    @Override
    public boolean takesFiles() {
        return true;
    }

    @Override
    public Output open(ActId act, long sizeBytes, String suffix, Durability durability) throws IOException, Refusal {
        acquire();
        try {
            return new FileOutput(act, suffix, durability);
        } catch (IOException | RuntimeException | Error failure) {
            release();
            throw failure;
        }
    }

    private void acquire() throws Refusal {
        if (users.getAndUpdate(count -> count == 0 ? 0 : count + 1) == 0) {
            throw new Refusal(
                    Code.DESTINATION_MISMATCH,
                    "destination:changed",
                    "a reload has replaced the directory since the act was held",
                    "Hold the output again, to send it to the new one.");
        }
    }

    /** Closes the directory, once nothing is using it. So it never waits for a call that hangs. */
    void release() throws IOException {
        if (users.decrementAndGet() == 0) {
            directory.close();
        }
    }

    private final class FileOutput implements Output {
        private final ActId act;
        private final Durability durability;
        private final Path name;
        private final HiddenFile file;
        private @Nullable HiddenFile beside;
        private boolean arrived;

        FileOutput(ActId act, String suffix, Durability durability) throws IOException {
            this.act = act;
            this.durability = durability;
            this.name = real.resolve(act + suffix);
            this.file = new HiddenFile(directory, name, "." + act + ".part");
        }

        @Override
        public Effect write(MemorySegment bytes) throws IOException {
            file.append(bytes.asByteBuffer());
            return Effect.DONE;
        }

        @Override
        public void putBeside(String suffix, Supplier<byte[]> content) throws IOException {
            beside = new HiddenFile(directory, real.resolve(act + suffix), "." + act + ".beside.part");
            beside.append(ByteBuffer.wrap(content.get()));
        }

        @Override
        public boolean flush() throws IOException {
            if (beside != null) {
                beside.sync();
            }
            file.sync();
            return true;
        }

        @Override
        public Arrival finish() throws IOException {
            if (beside != null) {
                beside.reveal();
            }
            file.reveal();
            arrived = true;
            if (durability == Durability.DISK) {
                file.syncName();
            }
            return new Arrival.File(name);
        }

        @Override
        public void close() throws IOException {
            try (Closeable _ = DirectoryOutlet.this::release;
                    Closeable _ = () -> discard(beside)) {
                discard(file);
            }
        }

        private void discard(@Nullable HiddenFile unfinished) throws IOException {
            if (unfinished != null && !arrived) {
                unfinished.delete();
            }
        }
    }
}
